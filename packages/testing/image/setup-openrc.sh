#!/bin/sh
# Shapes the host like Alpine: busybox's init runs OpenRC, and its applets come first on PATH.
set -eu
mkdir applets
for applet in $(busybox --list | grep -vx start-stop-daemon); do ln -s /bin/busybox "applets/$applet"; done
for applet in init reboot poweroff; do ln -sf /bin/busybox "/sbin/$applet"; done
path=$PWD/applets:/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin
echo "SetEnv PATH=$path" >>/etc/ssh/sshd_config.d/sandbox.conf
echo "Defaults secure_path=\"$path\"" >>/etc/sudoers.d/ops
echo "permit nopass setenv { PATH=$path } doas" >/etc/doas.conf

cat >/etc/inittab <<'TABLE'
::sysinit:/sbin/openrc sysinit
::wait:/sbin/openrc default
::shutdown:/sbin/openrc shutdown
TABLE
cat >/etc/rc.conf <<'CONF'
rc_sys="docker"
rc_cgroup_mode="none"
rc_ulimit="-n 20000"
case $RC_SVCNAME in k0s*)
  export K0S_UPDATE_SERVER=http://127.0.0.1:1
  start_pre() { /usr/lib/sandbox/k0s-needs.sh supply "/etc/init.d/$RC_SVCNAME"; }
  stop_post() { /usr/lib/sandbox/k0s-needs.sh withdraw; }
esac
CONF
rm -rf /etc/runlevels/*/* /etc/init.d/*
cat >/etc/init.d/ssh <<'SERVICE'
#!/sbin/openrc-run
command=/usr/lib/sandbox/sshd.sh
supervisor=supervise-daemon
SERVICE
# k0s's service needs these two, which the container already has.
for service in net cgroups; do printf '#!/sbin/openrc-run\nstart() { :; }\n' >"/etc/init.d/$service"; done
chmod 755 /etc/init.d/*
ln -s /etc/init.d/ssh /etc/runlevels/default/
