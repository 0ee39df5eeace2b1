# shellcheck shell=sh
# Four firewalls behind three verbs: list, add and delete. We only ever add rules that accept, so SSH stays open.
# A rule is PORT/tcp, PORT/udp, protocol=NUMBER, from=CIDR or masquerade. Ours carry the comment k0sway:RULE.
. ./lib/common.sh

# "family table chain" for each base chain of a hook. Tables that iptables or Kubernetes keep are not ours to edit.
nft_chains() {
  nft list chains 2>/dev/null | while read -r word first second rest; do
    case "$word $first $second $rest" in
      table\ *) table="$first $second" ;;
      chain\ *) chain=$first ;;
      "type filter hook $1 "*)
        case "$table $chain" in
          ip*\ INPUT | ip*\ FORWARD | *kube* | *calico* | *firewalld* | bridge* | arp*) ;;
          *) echo "$table $chain" ;;
        esac
        ;;
    esac
  done
}

detect_firewall() {
  if has firewall-cmd && firewall-cmd -q --state 2>/dev/null; then
    echo firewalld
  elif has ufw && grep -qs '^ENABLED=yes' /etc/ufw/ufw.conf; then
    echo ufw
  elif has nft && [ -n "$(nft_chains input)" ]; then
    echo nftables
  elif has iptables; then
    echo iptables
  fi
}

ours() { grep -o "k0sway:[^\"' ]*" | sed 's/^k0sway://'; }

iptables_list() { iptables -w -S INPUT | ours; }

# iptables_rules OPERATION RULE
iptables_rules() {
  operation=$1 rule=$2 tools='iptables ip6tables'
  case $rule in
    from=*:*) tools=ip6tables ;;
    from=*) tools=iptables ;;
  esac
  case $rule in
    from=*) set -- "INPUT -s ${rule#*=}" "FORWARD -s ${rule#*=}" "FORWARD -d ${rule#*=}" ;;
    protocol=*) set -- "INPUT -p ${rule#*=}" ;;
    *) set -- "INPUT -p ${rule#*/} --dport ${rule%/*}" ;;
  esac
  for tool in $tools; do
    "$tool" -w -S INPUT >/dev/null 2>&1 || [ "$tool" = iptables ] || continue
    for match; do
      # shellcheck disable=SC2086
      "$tool" -w "$operation" $match -m comment --comment "k0sway:$rule" -j ACCEPT || [ "$operation" = -D ] || return 1
    done
  done
}
iptables_add() { iptables_rules -I "$1"; }
iptables_delete() { iptables_rules -D "$1" 2>/dev/null; }

# An accept in a table of our own would not outweigh a drop in another, so the rules go into the chains that are there.
nftables_list() { if [ -z "$(nft_chains input)" ]; then echo everything; else nft list ruleset 2>/dev/null | ours; fi; }

nft_insert() {
  nft_chains "$1" | while read -r family table chain; do
    case "$family $2" in 'ip ip6 '* | 'ip6 ip '*) continue ;; esac
    nft "insert rule $family $table $chain $2 accept comment \"k0sway:$3\"" || exit 1
  done
}

nftables_add() {
  case $1 in *:*) version=ip6 ;; *) version=ip ;; esac
  case $1 in
    from=*) nft_insert input "$version saddr ${1#*=}" "$1" && nft_insert forward "$version saddr ${1#*=}" "$1" &&
      nft_insert forward "$version daddr ${1#*=}" "$1" ;;
    protocol=*) nft_insert input "meta l4proto ${1#*=}" "$1" ;;
    *) nft_insert input "${1#*/} dport ${1%/*}" "$1" ;;
  esac
}

nftables_delete() {
  { nft_chains input && nft_chains forward; } | while read -r family table chain; do
    nft -a list chain "$family" "$table" "$chain" | grep -F "\"k0sway:$1\"" | while read -r line; do
      nft delete rule "$family" "$table" "$chain" handle "${line##* }"
    done
  done
}

# The operator's own rule for a port counts, as ufw would take ours for the same one.
ufw_list() {
  added=$(ufw show added)
  echo "$added" | ours
  echo "$added" | sed -n "s|^ufw allow \([0-9]*/[tcud]*p\)\( comment.*\)\{0,1\}$|\1|p"
}

# ufw_rules RULE [delete]
ufw_rules() {
  case $1 in
    from=*) ufw ${2:+"$2"} allow from "${1#*=}" comment "k0sway:$1" && ufw route ${2:+"$2"} allow from "${1#*=}" comment "k0sway:$1" &&
      ufw route ${2:+"$2"} allow to "${1#*=}" comment "k0sway:$1" ;;
    protocol=112) ufw ${2:+"$2"} allow to 224.0.0.18 comment "k0sway:$1" ;;
    *) ufw ${2:+"$2"} allow "$1" comment "k0sway:$1" ;;
  esac >/dev/null
}
ufw_add() { ufw_rules "$1"; }
ufw_delete() { ufw_rules "$1" delete; }

# The zone of the host's `privateInterface`, else of the default route's.
firewalld_zone() {
  interface=$(ip route show default | sed -n '1s/.* dev \([^ ]*\).*/\1/p')
  firewall-cmd --get-zone-of-interface="${ZONE_INTERFACE:-$interface}" 2>/dev/null || firewall-cmd --get-default-zone
}

firewalld_list() {
  firewall-cmd --zone="$(firewalld_zone)" --list-all | while read -r name values; do
    for value in $values; do
      case $name$value in ports:*) echo "$value" ;; protocols:*) echo "protocol=$value" ;; masquerade:yes) echo masquerade ;; esac
    done
  done
  for source in $(firewall-cmd --zone=trusted --list-sources); do echo "from=$source"; done
}

# Now and for good, without the reload that would drop others' runtime rules.
firewalld_rules() {
  case $2 in
    from=*) set -- --zone=trusted "--$1-source=${2#*=}" ;;
    protocol=* | masquerade) set -- --zone="${zone:=$(firewalld_zone)}" "--$1-$2" ;;
    *) set -- --zone="${zone:=$(firewalld_zone)}" "--$1-port=$2" ;;
  esac
  firewall-cmd -q "$@" && firewall-cmd -q --permanent "$@"
}
firewalld_add() { firewalld_rules add "$1"; }
firewalld_delete() { firewalld_rules remove "$1"; }

# Adds those of $RULES that $FIREWALL lacks. Each is noted first, so that no rule of ours is ever unaccounted for.
open_firewall() {
  [ -n "$RULES" ] || return 0
  in_force=" $("${FIREWALL}_list" | tr '\n' ' ')"
  for wanted in $RULES; do
    case $in_force in *" $wanted "* | *' everything '*) continue ;; esac
    grep -qsxF "$FIREWALL $wanted" "$state/firewall" || echo "$FIREWALL $wanted" >>"$state/firewall" || return 1
    flush "$state/firewall"
    "${FIREWALL}_add" "$wanted" || return 1
  done
}

# Deletes the rules that we added and no longer want.
close_firewall() {
  [ -f "$state/firewall" ] || return 0
  kept=
  while read -r backend added_rule; do
    case "$backend: $RULES " in
      "$FIREWALL:"*" $added_rule "*) kept="$kept$backend $added_rule
" ;;
      *) "${backend}_delete" "$added_rule" </dev/null ;;
    esac
  done <"$state/firewall"
  if [ -n "$kept" ]; then write_file "$state/firewall" "$kept"; else rm -f "$state/firewall"; fi
}
