# shellcheck shell=bash
# Asks for the seed at the URL from which this netbooted node took its own. It changes nothing.

main() {
  local url='' said='' seed=''
  # cloud-init records its sources as in `[seed=cmdline,http://192.0.2.2/agent/]`.
  if [[ $(text_of /var/lib/cloud/instance/datasource) =~ [=,](https?://[^],%]+/)\] ]]; then url=${BASH_REMATCH[1]}; fi
  if [[ -n $url ]] && said=$(SHOW_ERRORS=true http_request --fail --location --retry 2 "${url}meta-data" 2>&1); then
    seed=$(sed -n 's/^instance-id: *//p' <<<"$said")
    said=''
  fi
  fact url "$url"
  fact seed "$seed"
  fact problem "${said##*$'\n'}"
}
