# shellcheck shell=bash

survey_host_name() { fact hostName "$HOSTNAME"; }
