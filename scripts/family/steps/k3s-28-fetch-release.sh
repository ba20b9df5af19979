#!/bin/bash
# Gets the release's files into Bramble's own folder, and verifies them. Nothing is installed yet.
# Also runs at staging.
source "$BRAMBLE_LIB"

download() {
  local url=$RELEASE_URL/${VERSION//+/%2B}/$1
  fetch_url "$url" "$1" ||
    fail "Could not download $url." \
      "Check that \`version\` names a release of $PROGRAM and that the host can reach it${HTTP_PROXY:+ through \`proxy\`}, or set \`artifacts\`."
}

checksum_of() { tr -d '\r' <"$(release_checksums)" | sed -nE "s|^([0-9a-f]{64}) [ *](.*/)?$1\$|\1|p"; }

# On a slow line, each run then gets further than the one before.
is_whole() { [[ -f $1 && $(digest <"$1") == "$(checksum_of "$1")" ]]; }

verify() {
  local expected actual
  expected=$(checksum_of "$1")
  actual=$(digest <"$1")
  [[ $actual != "$expected" ]] || return 0
  rm -f "$1"
  fail "The checksum of $1 is $actual, but $(release_checksums) has ${expected:-no line for it}." \
    "Nothing was installed. $remedy"
}

# A change of the config may call for another archive.
has_images() {
  local images
  [[ $RELEASE_SOURCE != artifacts ]] || return 0
  for images in $(images_to_download); do [[ -f $images ]] || return 1; done
}

# Every server must know a new token before the first of them uses it.
expect_new_tokens

[[ -n $(release_architecture) ]] || fail "$PROGRAM has no release for $(uname -m)." "Use an arm64 or x86-64 host with a 64-bit system."
mkdir -p "$(release_folder)"
cd "$(release_folder)" || exit
binary=$(release_binary) package=$(release_package)
if [[ -f .verified && $(digest <"$binary") == "$(<.verified)" ]] && has_images; then exit 0; fi
rm -f .verified

if [[ $RELEASE_SOURCE == artifacts ]]; then
  remedy="Put the files of $VERSION in \`artifacts\` again, and run \`pulumi up\`."
  [[ -f $package && -f $(release_checksums) ]] || fail "The files in \`artifacts\` have not come yet." "$remedy"
else
  remedy="Run \`pulumi up\` to download it again; if that fails too, distrust $RELEASE_URL."
  doing "downloading $PROGRAM $VERSION"
  use_proxy
  download "$(release_checksums)"
  is_whole "$package" || download "$package"
  for images in $(images_to_download); do
    if is_whole "$images"; then continue; fi
    doing "downloading $images"
    download "$images"
  done
fi

verify "$package"
for images in $(release_images); do
  if [[ -f $images ]]; then verify "$images"; fi
done
unpack_release
chmod 755 "$binary"
# A program that does not run says why on standard error, and leaves `its_version` empty.
read -r _ _ its_version _ < <("./$binary" --version) || true
[[ $its_version == "$VERSION" ]] || fail "$binary is $PROGRAM ${its_version:-of no version that runs here}, but \`version\` is $VERSION." "$remedy"
sync -f .
# A program that comes as it is has been hashed already.
if [[ $binary == "$package" ]]; then verified=$(checksum_of "$package"); else verified=$(digest <"$binary"); fi
write_lines "$PWD/.verified" 600 "$verified"
