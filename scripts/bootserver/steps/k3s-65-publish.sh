#!/bin/bash
# Publishes the generation, and deletes those that nothing needs any more.
source "$BRAMBLE_LIB"

generation=$(wanted_generation)
publish_generation "$generation"
prune_generations
trim_fetches
record_membership
