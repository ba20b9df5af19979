// Package kubernetes, and those beneath it, take the place of the provider's Go SDK, which is a quarter of all that
// the lab would compile. The provider needs it only for its components: yaml/v2, kustomize/v2 and helm/v4. Bramble uses
// none of them, and here they fail by name. Objects and Helm releases run the provider's own code.
package kubernetes

import "reflect"

type UntypedArgs map[string]any

func (UntypedArgs) ElementType() reflect.Type { return reflect.TypeFor[map[string]any]() }
