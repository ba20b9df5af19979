package v4

import "github.com/pulumi/pulumi/sdk/v3/go/pulumi"

type (
	PostRendererInput   pulumi.Input
	RepositoryOptsInput pulumi.Input
)

type PostRenderer struct {
	Command string
	Args    []string
}

type RepositoryOpts struct {
	Repo, Username, Password  *string
	CaFile, CertFile, KeyFile pulumi.AssetOrArchive
}
