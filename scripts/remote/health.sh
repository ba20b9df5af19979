# shellcheck shell=bash
# Reports how the node is doing, and changes nothing. This is the survey without its checks of what could be installed,
# and with the readings that only `bramble status` shows. Its input is the settings that the node was last sent.

report_memory() {
  local name kibibytes _ total='' available=''
  while read -r name kibibytes _; do
    if [[ $name == MemTotal: ]]; then total=$kibibytes; fi
    if [[ $name == MemAvailable: ]]; then available=$kibibytes; fi
  done </proc/meminfo
  fact memoryTotal "$total"
  fact memoryAvailable "$available"
}

# Only a file's first certificate leaves the host. The kubelet of kubeadm keeps its private key in the same file.
report_certificates() {
  local file
  begin_lists certificates
  [[ $ROLE != @(loadbalancer|bootserver) ]] || return 0
  while IFS= read -r file; do
    if [[ -f $file && $(<"$file") =~ -----BEGIN\ CERTIFICATE-----([^-]*) ]]; then fact certificates "${BASH_REMATCH[1]}"; fi
  done < <(certificate_files)
}

# A snapshot that is still being written ends in .part.
report_snapshot() {
  local file newest=''
  if [[ $ROLE == @(server|etcd) ]]; then
    for file in "$(snapshot_folder)"/*; do
      if [[ -f $file && -s $file && $file != *.part && $file -nt $newest ]]; then newest=$file; fi
    done
  fi
  fact newestSnapshot "$([[ -z $newest ]] || stat -c %Y "$newest")"
}

# report_board SYSFS. A sensor that is missing or fails gives an empty fact, which is shown as unknown.
report_board() {
  local model=$1/firmware/devicetree/base/model sensor pi=false temperature='' alarm='' throttled='' logged=false
  if [[ -f $model && $(tr -d '\0' <"$model") == "Raspberry Pi"* ]]; then
    pi=true
    temperature=$(cat "$1/class/thermal/thermal_zone0/temp" 2>/dev/null) || temperature=''
    for sensor in "$1"/class/hwmon/*; do
      if [[ $(text_of "$sensor/name") == rpi_volt ]]; then alarm=$(cat "$sensor/in0_lcrit_alarm" 2>/dev/null) || alarm=''; fi
    done
    throttled=$(timeout 3 vcgencmd get_throttled 2>/dev/null) || throttled=''
    # The alarm lasts two seconds. On a system without vcgencmd, only the kernel's log remembers it.
    if [[ $(dmesg --level=crit 2>/dev/null) =~ Under-?voltage\ detected ]]; then logged=true; fi
  fi
  flag isPi "$pi"
  fact temperature "$temperature"
  fact voltageAlarm "$alarm"
  fact throttled "$throttled"
  flag underVoltageLogged "$logged"
}

main() {
  # Somebody is waiting for the answer, so an API that stalls is reported, and not waited for.
  # shellcheck disable=SC2034  # for the library
  STALL_SECONDS=3
  read_settings
  require_ours
  # The state has no settings for a node whose first staging failed.
  [[ -n ${ROLE:-} ]] || load_current_bundle
  report_host
  report_release
  report_mark
  report_bundle
  report_state
  load_running_settings
  survey_storage
  fact timeSync "$(time_sync_state)"
  report_memory
  report_certificates
  report_snapshot
  report_backup
  report_board /sys
}
