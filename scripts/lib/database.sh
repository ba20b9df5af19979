# shellcheck shell=bash
# Reading the database of a stopped member of etcd, for which a k3s host has no tool. The file is a B+ tree in bbolt's
# format, with numbers in the host's byte order. The functions here read the file that $DATABASE names.

# numbers_at OFFSET BYTES [COUNT]: prints that many numbers, or one, each with spaces in front.
numbers_at() { od -An -v "-tu$2" -j "$1" -N $(($2 * ${3:-1})) "$DATABASE"; }

# bytes_at OFFSET COUNT
bytes_at() { dd "if=$DATABASE" "skip=$1" "count=$2" iflag=skip_bytes,count_bytes status=none; }

# page_at OFFSET: prints the offset of the page whose number stands there.
page_at() { echo $(($(numbers_at "$1" 8) * $(numbers_at 24 4))); }

# tree_entries PAGE_OFFSET all|last [DEPTH]: prints "KEY_OFFSET KEY_SIZE VALUE_SIZE" for those entries below the page.
# A page has a header of 16 bytes, and then 16 for each entry. A value follows its key.
tree_entries() {
  local kind count index=0 at key key_size value_size depth=${3:-0}
  read -r kind count <<<"$(numbers_at $(($1 + 8)) 2 2)"
  [[ $kind == [12] ]] && ((depth < 16)) || return 1
  if [[ $2 == last ]] && ((count > 0)); then index=$((count - 1)); fi
  for (( ; index < count; index++)); do
    at=$(($1 + 16 + index * 16))
    if ((kind == 1)); then
      tree_entries "$(page_at $((at + 8)))" "$2" $((depth + 1)) || return
    else
      read -r key key_size value_size <<<"$(numbers_at $((at + 4)) 4 3)"
      [[ -n $value_size ]] || return 1
      echo "$((at + key)) $key_size $value_size"
    fi
  done
}

# The first two pages each name a root. The one with the later transaction counts.
root_page() {
  local magic second meta=0
  read -r magic <<<"$(numbers_at 16 4)"
  ((magic == 0xED0CDAED)) || return 1
  second=$(numbers_at 24 4)
  (($(numbers_at 64 8) > $(numbers_at $((second + 64)) 8))) || meta=$second
  page_at $((meta + 32))
}

# bucket_entries NAME all|last
bucket_entries() {
  local root buckets key size page _
  root=$(root_page) && buckets=$(tree_entries "$root" all) || return 1
  while read -r key size _; do
    [[ $(bytes_at "$key" "$size") == "$1" ]] || continue
    page=$(page_at $((key + size)))
    # A small bucket has no page of its own, and lies within its entry.
    tree_entries $((page > 0 ? page : key + size + 16)) "$2"
    return
  done <<<"$buckets"
  return 1
}

# Prints the revision of the latest write. etcd files each write under its revision, as 8 bytes with the highest first.
stored_revision() {
  local entry
  entry=$(bucket_entries key last) && [[ -n $entry ]] || return 1
  echo $((16#$(bytes_at "${entry%% *}" 8 | od -An -v -tx1 | tr -d ' ')))
}

# Prints the members that the database knows, as etcd_members would.
stored_members() {
  local entries key size length members=''
  entries=$(bucket_entries members all) && [[ -n $entries ]] || return 1
  while read -r key size length; do members+=,$(bytes_at $((key + size)) "$length"); done <<<"$entries"
  echo "{\"members\":[${members#,}]}"
}
