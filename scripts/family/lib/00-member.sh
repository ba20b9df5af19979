# shellcheck shell=bash
# This folder is what k3s and RKE2 share. RKE2 is built from k3s's source, so what its comments say of k3s holds for both.
# Each of the two has a folder of its own, whose 00-names.sh sets these:
#
#   PROGRAM                    The name of the program, and of its folders
#   SERVER_UNIT, AGENT_UNIT    Its systemd services
#   JOIN_PORT                  The port of the supervisor, through which nodes join
#   FOUNDING_FLAG              The flag with which a blank server founds a cluster, if it needs one
#
# That folder also defines each of these functions. test/unit/shell-contract.test.ts checks that it does.
#
#   release_architecture       Prints the release's name for this host's architecture, or nothing if it has no release
#   release_package            Prints the name of the file that has the program
#   release_binary             Prints the name of the program in the release's folder
#   images_to_download         Prints the archives of images that are fetched with the program
#   unpack_release             Takes the program out of its package, in the current folder
#   link_tools                 Puts kubectl and the like on the PATH
#   remove_tools               Takes them off it, and whatever else only this one installs
#   run_kubectl                Runs the release's kubectl
#   remove_damaged_programs    Deletes what the program has unpacked into its data folder, if that may be damaged
#   distrust_programs          Makes the next start look at those again
#   stop_control_plane         Ends the parts of a server that outlive its program
#   part_logs                  Prints the ends of the logs that are not in the journal, if written since time $1
#   kubelet_keeps_exiting      Whether the kubelet has failed again and again since time $1, although the program runs on
#   removal_node               Prints the Node whose annotation takes the member of node $1 out of etcd
#   remove_own_network         Deletes the interfaces, rules and files of its pod network

export BINARY=/usr/local/bin/$PROGRAM

supervisor_url() { https_url "$1" "$JOIN_PORT"; }

release_checksums() { echo "sha256sum-$(release_architecture).txt"; }

# An architecture with no release needs nothing.
release_files() { [[ -z $(release_architecture) ]] || printf '%s\n' "$(release_checksums)" "$(release_package)"; }
