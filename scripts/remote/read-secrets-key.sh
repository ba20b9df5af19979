# shellcheck shell=bash
# How far this server is with the new key for Secrets that $ASKED stands for.

main() {
  local is_done=false is_changed=false old='' stamp='' names=''
  require_ours
  load_bundle "$ACTIVE"
  if [[ $(setting "$SECRETS_KEY_RECORD" DONE) == "$ASKED" ]]; then
    is_done=true
  else
    # A server that is still starting may yet take other keys from etcd.
    require_api
    stamp=$(secrets_key_stamp)
    names=$(secrets_key_names)
    secrets_key_is_loaded || is_changed=true
    [[ $(setting "$SECRETS_KEY_RECORD" ASKED) != "$ASKED" ]] || old=$(setting "$SECRETS_KEY_RECORD" OLD_KEYS)
  fi
  flag finished "$is_done"
  flag changed "$is_changed"
  fact oldKeys "$old"
  fact stamp "$stamp"
  facts keys <<<"$names"
}
