#!/bin/bash
# Publishes the generation, keeps the one before it, and deletes the rest.
source "$BRAMBLE_LIB"

generation=$(wanted_generation)
publish_generation "$generation"
prune_generations
record_membership
