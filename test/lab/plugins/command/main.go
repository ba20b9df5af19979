// A stand-in for Pulumi's command plugin: local.Command alone, with the inputs that Bramble uses.
// Diffs, unknowns, secrets and cancellation come from pulumi-go-provider, as they do in the real plugin.
package main

import (
	"cmp"
	"context"
	"log"

	provider "github.com/pulumi/pulumi-go-provider"
	"github.com/pulumi/pulumi-go-provider/infer"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
)

var version string // set by the linker

// Inputs is all that is accepted: the library refuses a property that is not listed.
type Inputs struct {
	Create         *string            `pulumi:"create,optional"`
	Update         *string            `pulumi:"update,optional"`
	Delete         *string            `pulumi:"delete,optional"`
	Triggers       *[]any             `pulumi:"triggers,optional" provider:"replaceOnChanges"`
	Interpreter    *[]string          `pulumi:"interpreter,optional"`
	Environment    *map[string]string `pulumi:"environment,optional"`
	Stdin          *string            `pulumi:"stdin,optional"`
	Logging        *string            `pulumi:"logging,optional"`
	PreviousOutput *bool              `pulumi:"addPreviousOutputInEnv,optional"`
}

type State struct {
	Inputs
	Stdout string `pulumi:"stdout"`
	Stderr string `pulumi:"stderr"`
}

type Command struct{}

func (c *Command) Annotate(a infer.Annotator) { a.SetToken("local", "Command") }

func (*Command) Create(ctx context.Context, req infer.CreateRequest[Inputs]) (infer.CreateResponse[State], error) {
	id, err := resource.NewUniqueHex(req.Name, 8, 0)
	state := State{Inputs: req.Inputs}
	if err == nil && !req.DryRun {
		err = state.run(ctx, state.Create)
	}
	return infer.CreateResponse[State]{ID: id, Output: state}, err
}

func (*Command) Update(ctx context.Context, req infer.UpdateRequest[Inputs, State]) (_ infer.UpdateResponse[State], err error) {
	state := req.State
	state.Inputs = req.Inputs
	if !req.DryRun {
		err = state.run(ctx, cmp.Or(state.Update, state.Create))
	}
	return infer.UpdateResponse[State]{Output: state}, err
}

func (*Command) Delete(ctx context.Context, req infer.DeleteRequest[State]) (infer.DeleteResponse, error) {
	return infer.DeleteResponse{}, req.State.run(ctx, req.State.Delete)
}

func main() {
	plugin := infer.Provider(infer.Options{Resources: []infer.InferredResource{infer.Resource(&Command{})}})
	if err := provider.RunProvider(context.Background(), "command", version, plugin); err != nil {
		log.Fatal(err)
	}
}
