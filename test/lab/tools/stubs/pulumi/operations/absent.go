package operations

import (
	"errors"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/config"
)

func absent(map[config.Key]string, *Resource) (Provider, error) {
	return nil, errors.New("the lab's Pulumi is built without the clouds' logs")
}

var AWSOperationsProvider, CloudOperationsProvider, GCPOperationsProvider = absent, absent, absent
