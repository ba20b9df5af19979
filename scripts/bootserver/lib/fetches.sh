# shellcheck shell=bash
# nginx adds a line of "ADDRESS SEED GENERATION" to a file whenever a machine fetches its user-data.

fetches_file() { echo "$STATE/boot/fetches"; }

# Prints each address's latest line, the newest first.
last_fetches() { text_of "$(fetches_file)" | tac | awk 'NF == 3 && !seen[$1]++ && count++ < 1000'; }

# Prints the generations that machines may still run. They are few, since a machine may be gone for good.
generations_in_use() { last_fetches | awk '!seen[$3]++ && count++ < 3 { print $3 }'; }

# In place, because nginx has the file open.
trim_fetches() {
  local lines
  lines=$(last_fetches | tac)
  [[ -z $lines ]] || printf '%s\n' "$lines" >"$(fetches_file)"
}
