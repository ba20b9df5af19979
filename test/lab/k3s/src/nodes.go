package main

import (
	"bufio"
	"slices"
	"time"
)

type Condition struct{ Type, Status, Reason string }

type Node struct {
	Metadata struct {
		Name, UID, DeletionTimestamp string
		Labels, Annotations          map[string]string
		Finalizers                   []string
	}
	Spec   struct{ PodCIDR string }
	Status struct {
		Addresses  []struct{ Type, Address string }
		Conditions []Condition
	}
}

func (n Node) url() string { return "/api/v1/nodes/" + n.Metadata.Name }

func (n Node) address() string {
	for _, address := range n.Status.Addresses {
		if address.Type == "InternalIP" {
			return address.Address
		}
	}
	return ""
}

func (n Node) condition(kind string) Condition {
	if i := slices.IndexFunc(n.Status.Conditions, func(c Condition) bool { return c.Type == kind }); i >= 0 {
		return n.Status.Conditions[i]
	}
	return Condition{}
}

// followNodes runs a pass over the Nodes when one changes, and every five seconds.
func followNodes(context string, api *Client, pass func([]Node) error) {
	for {
		retry(context, time.Second, func() error {
			var nodes struct {
				Metadata struct{ ResourceVersion string }
				Items    []Node
			}
			if err := api.get("/api/v1/nodes", &nodes); err != nil {
				return err
			}
			if err := pass(nodes.Items); err != nil {
				return err
			}
			response, err := api.request("GET", "/api/v1/nodes?watch=1&timeoutSeconds=5&resourceVersion="+nodes.Metadata.ResourceVersion, nil)
			if err != nil {
				return err
			}
			bufio.NewReader(response.Body).ReadByte()
			return response.Body.Close()
		})
		// Changes come in bursts, and one pass serves them all.
		time.Sleep(200 * time.Millisecond)
	}
}
