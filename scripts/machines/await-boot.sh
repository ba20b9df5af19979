#!/bin/bash
# Waits for up to $1 seconds until cloud-init is through. Whether it did all that Bramble needs is checked afterwards.
until [[ -e /var/lib/cloud/instance/boot-finished ]] || ((SECONDS >= $1)); do sleep 0.5; done
