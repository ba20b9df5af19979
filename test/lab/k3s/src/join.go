package main

import (
	"errors"
	"os"
	"strings"
	"time"
)

// joinEtcd adds this server as a learner, and gives etcd's initial-cluster.
func (s *Server) joinEtcd() string {
	var cluster struct{ Members []Member }
	retry("Waiting to retrieve etcd cluster member list", time.Second, func() error { return s.sponsor.get("/db/info", &cluster) })
	var initial []string
	retry("Waiting for other members to finish joining etcd cluster", time.Second, func() error {
		voter, members, err := s.firstVoter(cluster.Members)
		if err != nil {
			return err
		}
		initial = []string{s.memberName + "=" + s.peerURL()}
		added := false
		for _, member := range members {
			switch {
			case member.at(s.ip) && (member.Name == "" || member.Name == s.memberName):
				added = true
			case member.node() == s.name:
				os.Remove(s.path("server/db/etcd/name"))
				fatal("etcd cluster join failed: duplicate node name found, please use a unique name for this node")
			default:
				initial = append(initial, member.Name+"="+member.PeerURLs[0])
			}
		}
		if added {
			return nil
		}
		err = voter.call("POST", "/v3/cluster/member/add", object{"peerURLs": []string{s.peerURL()}, "isLearner": true}, nil)
		if err != nil && strings.Contains(err.Error(), "Peer URLs already exists") {
			fatal("etcd cluster join failed: %v", err)
		}
		return err
	})
	info("Adding member %s=%s to etcd cluster %v", s.memberName, s.peerURL(), initial[1:])
	return strings.Join(initial, ",")
}

// firstVoter finds a voter that answers, and its view of the members.
func (s *Server) firstVoter(known []Member) (*Client, []Member, error) {
	failure := errors.New("no etcd member answers")
	for _, member := range known {
		if member.IsLearner || len(member.ClientURLs) == 0 {
			continue
		}
		voter := s.etcdAt(member.ClientURLs[0])
		members, err := listMembers(voter)
		if err == nil {
			return voter, members, nil
		}
		failure = errors.Join(failure, err)
	}
	return nil, nil, failure
}
