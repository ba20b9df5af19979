// Package builder would bring in most of an API server. The provider calls it only to make a Pulumi package of CRDs.
package builder

import (
	"errors"

	v1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/kube-openapi/pkg/validation/spec"
)

type Options struct{ V2, StripValueValidation, StripNullable, AllowNonStructural bool }

var errAbsent = errors.New("the lab's Kubernetes provider is built without `pulumi package add`")

func BuildOpenAPIV2(*v1.CustomResourceDefinition, string, Options) (*spec.Swagger, error) {
	return nil, errAbsent
}

func MergeSpecs(*spec.Swagger, ...*spec.Swagger) (*spec.Swagger, error) { return nil, errAbsent }
