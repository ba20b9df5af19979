// A stand-in for Pulumi's random plugin: RandomPassword alone, with `length` and `special`.
package main

import (
	"context"
	"crypto/rand"
	"errors"
	"log"
	"math/big"

	provider "github.com/pulumi/pulumi-go-provider"
	"github.com/pulumi/pulumi-go-provider/infer"
)

var version string // set by the linker

const (
	alphanumerics = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	specials      = "!@#$%&*()-_=+[]{}<>:?"
)

// Inputs is all that is accepted: the library refuses a property that is not listed.
type Inputs struct {
	Length  int   `pulumi:"length"`
	Special *bool `pulumi:"special,optional"`
}

type State struct {
	Inputs
	Result string `pulumi:"result" provider:"secret"`
}

// Password has no Update, so any change replaces it.
type Password struct{}

func (p *Password) Annotate(a infer.Annotator) { a.SetToken("index/randomPassword", "RandomPassword") }

func (*Password) Create(_ context.Context, req infer.CreateRequest[Inputs]) (infer.CreateResponse[State], error) {
	made := infer.CreateResponse[State]{ID: "none", Output: State{Inputs: req.Inputs}}
	if req.DryRun {
		return made, nil
	}
	if req.Inputs.Length < 1 {
		return made, errors.New("length must be at least 1")
	}
	alphabet := alphanumerics
	if req.Inputs.Special == nil || *req.Inputs.Special {
		alphabet += specials
	}
	for range req.Inputs.Length {
		index, err := rand.Int(rand.Reader, big.NewInt(int64(len(alphabet))))
		if err != nil {
			return made, err
		}
		made.Output.Result += string(alphabet[index.Int64()])
	}
	return made, nil
}

func main() {
	plugin := infer.Provider(infer.Options{Resources: []infer.InferredResource{infer.Resource(&Password{})}})
	if err := provider.RunProvider(context.Background(), "random", version, plugin); err != nil {
		log.Fatal(err)
	}
}
