# shellcheck shell=bash
# What the survey says of the filesystems that a node's data is on, or would be.

nearest_folder() {
  local folder=$1
  until [[ -d $folder ]]; do folder=$(dirname "$folder"); done
  echo "$folder"
}

filesystem_at() { findmnt --noheadings --output FSTYPE --target "$(nearest_folder "$1")" | tail -n 1; }

survey_data_disk() {
  # A visit that brings no settings asks only who the host is.
  [[ -n ${DATA_DISK_FOLDER:-} ]] || return 0
  fact rootFilesystem "$(filesystem_at "$STATE")"
  fact imageFilesystem "$(filesystem_at "$(image_folder "$DATA_DISK_FOLDER")")"
  has_disk || return 0
  flag dataDiskInUse is_pinned
  disk_faults | sed '/^::fact /!s/^/::fact dataDiskFaults=/'
}
