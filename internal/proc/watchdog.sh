# Ends a process tree when stdin closes, which it does however Pillion ends.
# The first line of stdin is the id of the tree's root, which leads a session of its own.
trap '' HUP INT TERM
read -r root || exit 0
read -r _

# Prints "id state parent group session" for every process. Without /proc the group has to do.
processes() {
	if [ -r "/proc/$$/stat" ]; then
		cat /proc/[0-9]*/stat
	else
		ps -A -o pid= -o state= -o ppid= -o pgid= -o pgid=
	fi
}

# Prints the live members: the root's session, those found before, and all that they started.
members() {
	processes | awk -v root="$root" -v known="$root $tree" '
		{ sub(/\(.*\) /, "") }
		$1 ~ /^[0-9]+$/ && $1 > 1 && $2 !~ /^Z/ { parent[$1] = $3; session[$1] = $5 }
		END {
			for (i = split(known, ids, " "); i > 0; i--) own[ids[i]]
			do {
				grew = 0
				for (id in parent) if (!(id in shown) && (id in own || parent[id] in own || session[id] in own)) {
					own[id]; shown[id]; grew = 1
					printf "%s ", id
				}
			} while (grew)
		}'
}

# One empty look proves nothing: a member may fork and exit between the listing and the reading.
scan() {
	found=$(members)
	tree=${found:-$(members)}
}

scan
kill -s TERM -- ${tree:--$root}
for pause in 0.01 0.05 0.2 0.5 1; do
	[ -n "$tree" ] || break
	sleep $pause
	scan
done
kill -s KILL -- "-$root" $tree
for pause in 0.01 0.1 0.3; do
	[ -n "$tree" ] || break
	sleep $pause
	scan
	[ -z "$tree" ] || kill -s KILL -- $tree
done
exit 0
