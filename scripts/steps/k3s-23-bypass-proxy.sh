#!/bin/bash
# Keeps the traffic between nodes away from the proxy, from the service's next start on.
source "$BRAMBLE_LIB"

[[ -f $(proxy_file) || -e $NO_PROXY_FILE ]] || exit 0

use_proxy
if [[ -f $(proxy_file) ]]; then
  write_file "$NO_PROXY_FILE" <<<"NO_PROXY=${NO_PROXY:-}"
else
  rm -f "$NO_PROXY_FILE"
fi
