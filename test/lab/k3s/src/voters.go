package main

import (
	"slices"
	"time"
)

var voterMessages = map[string]string{
	"MemberNotLearner": "Node is a voting member of the etcd cluster",
	"MemberIsLearner":  "Node has not been promoted to voting member of the etcd cluster",
	"Unhealthy":        "Node is unhealthy",
	"NotAMember":       "Node is not a member of the etcd cluster",
}

// reportAllMembers keeps each server's EtcdIsVoter condition. It is the etcd leader's job.
func (s *Server) reportAllMembers() error {
	var status struct {
		Header struct {
			MemberID string `json:"member_id"`
		}
		Leader string
	}
	if err := s.etcd.call("POST", "/v3/maintenance/status", object{}, &status); err != nil || status.Leader != status.Header.MemberID {
		return err
	}
	var nodes struct{ Items []Node }
	if err := s.api.get("/api/v1/nodes?labelSelector="+etcdRole, &nodes); err != nil {
		return err
	}
	for _, node := range nodes.Items {
		if err := s.reportMember(node); err != nil {
			return err
		}
	}
	return nil
}

func (s *Server) reportMember(node Node) error {
	members, err := listMembers(s.etcd)
	if err != nil {
		return err
	}
	status, reason := "False", ""
	switch i := slices.IndexFunc(members, func(m Member) bool { return m.node() == node.Metadata.Name }); {
	case i < 0:
		reason = "NotAMember"
	case members[i].IsLearner:
		reason = "MemberIsLearner"
	case s.etcdAt(members[i].ClientURLs[0]).call("POST", "/v3/maintenance/status", object{}, nil) != nil:
		reason = "Unhealthy"
	default:
		status, reason = "True", "MemberNotLearner"
	}
	if node.condition("EtcdIsVoter").Reason == reason {
		return nil
	}
	now := time.Now().UTC().Format(time.RFC3339)
	return s.api.call("PATCH", node.url()+"/status", object{"status": object{"conditions": []object{{
		"type": "EtcdIsVoter", "status": status, "reason": reason, "message": voterMessages[reason],
		"lastHeartbeatTime": now, "lastTransitionTime": now,
	}}}}, nil)
}
