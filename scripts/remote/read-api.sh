# shellcheck shell=bash
# Gets each path of the input from the API, over one connection. Each answer is reported as its body and its status.

main() {
  local accept=application/json path answers
  local -a urls=()
  require_ours
  load_current_bundle
  [[ $METADATA_ONLY != true ]] || accept+=';as=PartialObjectMetadataList;g=meta.k8s.io;v=v1'
  while IFS= read -r path; do urls+=("$(server_url 127.0.0.1)$path"); done
  require_api
  answers=$(SHOW_ERRORS=true as_admin --no-fail --fail-early --max-time 60 --header "Accept: $accept" \
    --write-out '\t%{http_code}\t' "${urls[@]}") || fail "Its API stopped answering."
  # JSON has no raw tab, and needs no line break.
  tr -d '\n' <<<"$answers" | tr '\t' '\n' | paste -d ' ' - - | facts answers
}
