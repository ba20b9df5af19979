// Package informers lacks the typed informers. The provider uses the dynamic one, which needs only this interface.
package informers

import "k8s.io/client-go/tools/cache"

type GenericInformer interface {
	Informer() cache.SharedIndexInformer
	Lister() cache.GenericLister
}
