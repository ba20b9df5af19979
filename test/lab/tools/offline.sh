# shellcheck shell=bash
# The offline tool set: Go modules built here, conda-forge's programs, and the plugin stand-ins.

# go_build MODULE_FOLDER ARG...
go_build() {
  local go
  go=$(go_toolchain)
  quick_go "$go" build "$@"
}

# prune WORK NAME MODULE PATH...: has WORK/engine use a copy of MODULE, with stubs/NAME in the place of these paths.
prune() {
  local go source
  go=$(go_toolchain)/bin/go
  "$go" mod download -C "$1/engine" "$3"
  source=$("$go" list -C "$1/engine" -m -f '{{.Dir}}' "$3")
  cp -r --no-preserve=mode "$source" "$1/$2"
  (cd "$1/$2" && rm -r "${@:4}")
  cp -r "$TOOLS/stubs/$2" "$1"
  "$go" mod edit -C "$1/engine" -replace "$3=../$2"
}

# prune_engine WORK: leaves out a third of the source, and most of the downloads. The lab runs none of it.
prune_engine() {
  rm -rf "$1"
  mkdir "$1"
  cp -r "$TOOLS/engine" "$1"
  prune "$1" pulumi github.com/pulumi/pulumi/pkg/v3 authhelpers secrets/cloud operations/operations_{aws,cloud_aws,gcp}.go
  prune "$1" gocloud gocloud.dev blob/{azureblob,gcsblob,s3blob}
  prune "$1" client-go k8s.io/client-go informers
  prune "$1" apiextensions k8s.io/apiextensions-apiserver pkg/controller/openapi/builder
}

build_engine() {
  # Go's cache knows a package by its folder, so every checkout builds in the same one.
  local work=$CACHE/engine-sources programs=(github.com/pulumi/pulumi/pkg/v3/cmd/pulumi ./kubernetes) go cli kubernetes
  cli=$(awk '$1 == "github.com/pulumi/pulumi/pkg/v3" { print $2 }' "$TOOLS/engine/go.mod")
  kubernetes=v$(sdk_version kubernetes)
  say "Building Pulumi $cli and its Kubernetes provider (once; several minutes)"
  prune_engine "$work"
  go=$(go_toolchain)
  # Go downloads only as many modules at once as it thinks it has cores.
  CGO_ENABLED=0 GOMAXPROCS=16 "$go/bin/go" list -C "$work/engine" -deps "${programs[@]}" >/dev/null
  go_build "$work/engine" -o "$1/" -ldflags "-s -w
    -X github.com/pulumi/pulumi/sdk/v3/go/common/version.Version=$cli
    -X github.com/pulumi/pulumi-kubernetes/provider/v4/pkg/version.Version=$kubernetes" "${programs[@]}"
  rm -r "$work"
  go_build "$TOOLS/language" -o "$1/" github.com/pulumi/pulumi/sdk/v3/nodejs/cmd/pulumi-language-nodejs
}

# assemble_pulumi FOLDER ENGINE: the layout of the released set, with the stand-ins as two of its plugins.
assemble_pulumi() {
  local name plugin
  mkdir "$1/bin"
  ln "$2/pulumi" "$1/bin/"
  ln "$2/pulumi-language-nodejs" "$1/bin/language-host"
  install "$CHECKOUT/test/lab/plugins/pulumi-language-nodejs" "$1/bin/"
  say "Building the command and random stand-ins (once; under a minute)"
  for name in kubernetes command random; do
    plugin=$1/plugins/resource-$name-v$(sdk_version "$name")/pulumi-resource-$name
    mkdir -p "${plugin%/*}"
    if [[ $name == kubernetes ]]; then
      ln "$2/kubernetes" "$plugin"
    else
      go_build "$CHECKOUT/test/lab/plugins" -o "$plugin" -ldflags "-s -w -X main.version=$(sdk_version "$name")" "./$name"
    fi
  done
}

install_pulumi() {
  local engine key
  key=$(sdk_version kubernetes)-$(digest "$TOOLS"/{engine,stubs,language})
  engine=$(cached engine "$key" build_engine)
  key+=-$(sdk_version command)-$(sdk_version random)-$(digest "$CHECKOUT/test/lab/plugins")
  cached pulumi-offline "$key" assemble_pulumi "$engine"
}

install_kubectl() { from_conda kubernetes "$KUBECTL_VERSION" "kubernetes=$KUBECTL_VERSION"; }

install_linters() {
  from_conda linters-offline "$SHELLCHECK_VERSION-$ACTIONLINT_VERSION" \
    "shellcheck=$SHELLCHECK_VERSION" "actionlint=$ACTIONLINT_VERSION"
}

install_python_linters() {
  from_conda python-linters-offline "$RUFF_VERSION-$MYPY_VERSION" "ruff=$RUFF_VERSION" "mypy=$MYPY_VERSION"
}
