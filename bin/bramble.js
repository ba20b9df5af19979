#!/usr/bin/env node
require("tsx/cjs");
require("../components/cli/main");
