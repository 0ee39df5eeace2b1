# shellcheck shell=sh
# Replaces the file's paths with those that the installed unit really uses.
. ./lib/service.sh

# unit_flag NAME DEFAULT: sets `value`.
unit_flag() {
  case $arguments in
    *" --$1="*) value=${arguments##*" --$1="} && unescape "${value%% *}" ;;
    *"'--$1="*) value=${arguments##*"'--$1="} && value=${value%%\'*} ;;
    *) value=$2 ;;
  esac
}

unescape() {
  value=$1
  case $value in *\\x20*) value=$(printf %s "$value" | sed 's/\\x20/ /g') ;; esac
}

locate_install() {
  for SERVICE in k0scontroller k0sworker ''; do
    locate_unit
    [ -z "$SERVICE" ] || [ ! -f "$unit" ] || break
  done
  if [ -z "$SERVICE" ]; then
    [ -z "$USE_EXISTING" ] || BINARY=$(command -v k0s) || BINARY=/usr/local/bin/k0s
    return
  fi
  arguments=
  while IFS= read -r line; do
    case $line in
      ExecStart=*) arguments=${line#*=} && unescape "${arguments%% *}" && BINARY=$value ;;
      command=*) unescape "${line#*=}" && BINARY=$value ;;
      command_args=*) arguments=$line ;;
    esac
  done <"$unit"
  unit_flag data-dir /var/lib/k0s && DATA_DIR=$value
  unit_flag kubelet-root-dir '' && KUBELET_ROOT_DIR=$value
  unit_flag config /etc/k0s/k0s.yaml && CONFIG=$value
  unit_flag token-file "$TOKEN" && TOKEN=$value
}
