# shellcheck shell=bash
# The functions that the shared scripts call, and that each software defines in its own lib/ folder. A software's
# definition replaces the one here. test/unit/shell-contract.test.ts checks each software against these lists.

not_supplied() { fail "This node's software does not supply ${FUNCNAME[1]}." "That is a fault in Bramble. Please report it."; }

## Every software

# Prints the name of the node's systemd service.
cluster_unit() { not_supplied; }

# Whether the host has such a service, whoever installed it.
cluster_installed() { not_supplied; }

# Whether the node has a process, also one that is still starting.
cluster_running() { not_supplied; }

# Prints what the host holds in the folders that are mounted now: none, etcd, sqlite, server, agent, balancer or bootserver.
root_data() { not_supplied; }

# Prints the same, with the data disk whether it is mounted or not, or unknown if that disk cannot be read.
cluster_data() { not_supplied; }

# Prints what tells the host's cluster from any other, or nothing if it is in none.
cluster_id() { not_supplied; }

# Prints the loaded bundle's tokens, one a line, to be masked in what the steps print.
cluster_secrets() { not_supplied; }

# Whether the node's pods must leave before the loaded bundle is activated.
must_be_drained() { not_supplied; }

# Prints the release's files that this architecture needs, one a line, with * for any text.
release_files() { not_supplied; }

# image_folder DATA_FOLDER: prints where containers' layers are stacked.
image_folder() { not_supplied; }

# api_ready [ADDRESS]: whether that host, or this one, takes requests just now.
api_ready() { not_supplied; }

# Prints curl's arguments for the probe that decides whether this host may hold the floating address.
vip_probe() { not_supplied; }

# Stops the node's services, and keeps them from starting at boot. Its data stays.
disable_cluster() { not_supplied; }

# Takes the software and its data off the host. It heeds DELETE_VOLUMES, DELETE_SNAPSHOTS, KEEP_TOKEN and KEEP_DATABASE.
uninstall_cluster() { not_supplied; }

## Every distribution

# Prints where the release's programs are installed.
program_folder() { not_supplied; }

# Prints the administrator's kubeconfig.
admin_kubeconfig() { not_supplied; }

# Prints the administrator's certificate, or nothing if the node has none.
admin_certificate() { not_supplied; }

# Prints the day on which a certificate of the node ends, if one is due for renewal.
expiring_certificate() { not_supplied; }

# Prints the paths at which the node may have a certificate of its own, one a line.
certificate_files() { not_supplied; }

# cluster_token server|agent: prints the password of that token, as the cluster has it.
cluster_token() { not_supplied; }

# cluster_kubectl ARGUMENT...: runs kubectl against this server, as the administrator.
cluster_kubectl() { not_supplied; }

# as_admin CURL_ARGUMENT...: makes a request as the administrator.
as_admin() { not_supplied; }

# as_node PATH [CURL_ARGUMENT...]: asks the API for that, with the node's own rights.
as_node() { not_supplied; }

# forget_node NAME: deletes a Node, and whatever would turn away the next host of that name.
forget_node() { not_supplied; }

# Prints etcd's members as JSON, and fails if this host cannot tell.
etcd_members() { not_supplied; }

# member_answers ADDRESS: whether the member there runs, with or without a quorum.
member_answers() { not_supplied; }

# member_works ADDRESS: whether the member there votes, and reaches a quorum.
member_works() { not_supplied; }

# remove_member NODE MEMBER ADDRESS: takes a member out of etcd, and waits until it is gone.
remove_member() { not_supplied; }

# Readies a stopped host that etcd no longer lists to join again, in the role of the loaded bundle. With KEEP_NODE=true,
# its Node is still in the cluster.
drop_datastore() { not_supplied; }

# Prints etcd's own data folder, the one that holds `member`.
etcd_folder() { not_supplied; }

# Prints where a member of etcd keeps its snapshots.
snapshot_folder() { not_supplied; }

# take_snapshot PREFIX [plain]: saves a snapshot of etcd, and prints the file's path. A plain one is neither compressed nor
# uploaded.
take_snapshot() { not_supplied; }

## A distribution that takes dataDisk

# Prints the names of the folders that it makes in its data folder, beside volumes.
cluster_folders() { not_supplied; }

# folder_data FOLDER: prints what that data folder holds, in the words of root_data.
folder_data() { not_supplied; }

# folder_cluster_id FOLDER: prints the id of the cluster whose data that folder holds.
folder_cluster_id() { not_supplied; }

# Stops the node and all of its containers, so that its folders can move.
stop_containers() { not_supplied; }

# Deletes the node's own data from DATA_DIR, and leaves all else.
remove_data() { not_supplied; }

## A distribution that takes rotate.secretsKey

# Prints the last stage of a key's rotation that this server has, as STAGE-HASH.
secrets_key_stamp() { not_supplied; }

# Prints the names of this server's keys for Secrets, one a line.
secrets_key_names() { not_supplied; }

# Whether this server has loaded every stage that it knows of.
secrets_key_is_loaded() { not_supplied; }

# change_secrets_key prepare|rotate|reencrypt: runs that stage, and waits until etcd has it.
change_secrets_key() { not_supplied; }

# Restarts what reads the keys for Secrets, if etcd can spare that, and waits until the server's API works.
restart_node() { not_supplied; }

## Optional

# Prints the services whose logs `bramble logs` shows, one a line.
logged_units() { cluster_unit; }

# Prints the names that the archive of the release's images may have, best first.
release_images() { :; }

# Prints what the node needs from another before its steps can run, as "NAME member|server QUESTION_IN_BASE64".
# The other node runs answer_NAME, with the question on its standard input.
cluster_errand() { :; }

# Whether this host has begun a founding that no run has seen finished.
is_founding() { false; }

# Whether this server, which is joining, votes in etcd already. That may be long before its API works.
has_got_vote() { false; }

# Prints the hash of the cluster's certificate authority, if a new cluster's id is made from that.
ca_digest() { :; }

# Prints the version of an installation that Bramble did not make, if `adopt` could take it over.
foreign_version() { :; }

# Whether this server is ready to encrypt Secrets, in a cluster that has yet to get its first key.
secrets_are_plain() { false; }

# Puts in place whatever vip_probe needs.
prepare_vip_probe() { :; }

# Whether the host can take the floating address without disturbing the pods' network.
ready_for_vip() { true; }

# Prints the address at which the other nodes reach this node's pods. Fails if the API does not answer.
pod_network_address() { own_address; }
