#!/bin/bash
# The node works, so the programs that RKE2 has unpacked are whole.
source "$BRAMBLE_LIB"

trust_programs
