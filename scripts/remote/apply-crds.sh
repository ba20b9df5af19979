# shellcheck shell=bash
# Applies the CRDs that NAMES lists, on the server's side. Each line of the input has one of them, as JSON.
# With DRY_RUN, the API only judges them. Each refusal is reported as the CRD's name and the API's answer.

# apply_crd NAME FILE: leaves the answer, and its status, beside the file.
apply_crd() {
  local query='fieldManager=bramble&force=true&fieldValidation=Strict'
  [[ $DRY_RUN != true ]] || query+='&dryRun=All'
  SHOW_ERRORS=true as_admin --no-fail --max-time 120 --request PATCH --user-agent bramble \
    --header 'Content-Type: application/apply-patch+yaml' \
    --header 'Accept: application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1' \
    --data-binary "@$2" --output "$2.answer" --write-out '%{http_code}' \
    "$(server_url 127.0.0.1)/apis/apiextensions.k8s.io/v1/customresourcedefinitions/$1?$query" >"$2.status"
}

main() {
  local folder at_once=4 index file
  local -a crds
  require_ours
  load_current_bundle
  read -ra crds <<<"$NAMES"
  folder=$(mktemp -d "$RUN/crds.XXXXXX")
  # shellcheck disable=SC2064
  trap "rm -rf '$folder'" EXIT
  split --lines=1 --numeric-suffixes --suffix-length=4 - "$folder/"
  require_api
  for index in "${!crds[@]}"; do
    ((index < at_once)) || wait -n || true
    apply_crd "${crds[index]}" "$(printf '%s/%04d' "$folder" "$index")" &
  done
  wait

  begin_lists refusals
  for index in "${!crds[@]}"; do
    file=$(printf '%s/%04d' "$folder" "$index")
    case $(<"$file.status") in
      200 | 201) ;;
      000 | 429 | 503 | 504 | '') fail "Its API did not answer for the CRD ${crds[index]}." "Run \`pulumi up\` again." ;;
      *) fact refusals "${crds[index]} $(<"$file.answer")" ;;
    esac
  done
}
