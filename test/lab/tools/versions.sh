# shellcheck shell=bash disable=SC2034
# The tools' versions. Pulumi's follow package.json (released) and the go.mod files (offline).
GO_VERSION=1.25
KUBECTL_VERSION=1.34.3
TRAEFIK_VERSION=3.6.12
HELM_VERSION=3.19.0
SOPS_VERSION=3.13.1
AGE_VERSION=1.3.1
SEAWEEDFS_VERSION=4.18
SHELLCHECK_VERSION=0.11.0
ACTIONLINT_VERSION=1.7.12
RUFF_VERSION=0.16.9
MYPY_VERSION=2.3.0

# sdk_version NAME: the version of @pulumi/NAME that the product depends on.
# Each `lab run` asks three times, which is too often to start Node. npm writes the version as an entry's first line.
sdk_version() {
  grep -A1 -F "\"node_modules/@pulumi/$1\": {" "$CHECKOUT/package-lock.json" | grep '"version":' | cut -d'"' -f4
}

# pulumi_url: the released CLI's archive for this machine.
pulumi_url() {
  local version arch
  version=$(sdk_version pulumi)
  arch=$(architecture)
  echo "https://github.com/pulumi/pulumi/releases/download/v$version/pulumi-v$version-linux-${arch/amd64/x64}.tar.gz"
}
