# shellcheck shell=bash
# Gets each path of the input from the API. The first WHOLE of them are read as they are, and the others are lists, of
# which only the items' metadata is read. Each answer is reported as its body and its status.

# get_all ACCEPT URL...: over one connection. The API would indent its answers for a client that is named curl.
get_all() {
  (($# > 1)) || return 0
  SHOW_ERRORS=true as_admin --no-fail --fail-early --max-time 60 --user-agent bramble --header "Accept: $1" \
    --write-out '\t%{http_code}\t' "${@:2}"
}

main() {
  local server path answers
  local -a urls=()
  require_ours
  load_current_bundle
  server=$(server_url 127.0.0.1)
  while IFS= read -r path; do urls+=("$server$path"); done
  require_api
  answers=$(
    get_all application/json "${urls[@]:0:$WHOLE}" &&
      get_all 'application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1' "${urls[@]:$WHOLE}"
  ) || fail "Its API stopped answering."
  # JSON has no raw tab, and needs no line break. `facts` would read the answers a byte at a time.
  begin_lists answers
  tr -d '\n' <<<"$answers" | tr '\t' '\n' | paste -d ' ' - - | sed 's/^/::fact answers=/'
}
