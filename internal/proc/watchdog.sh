# Ends a process tree when stdin closes, which it does however Pillion ends.
# A line of stdin is "survey", "eof" or the id of the tree's root, which leads a session of its own.
# File 3 holds the root's input open: a root that exits at its end must not do so before we have seen its children.
trap '' HUP INT TERM

# Prints "id state parent group session", and the start among what follows, for every process.
# Without /proc the group has to do.
processes() {
	if [ -r "/proc/$$/stat" ]; then
		cat /proc/[0-9]*/stat
	else
		ps -A -o pid= -o state= -o ppid= -o pgid= -o pgid= -o lstart=
	fi
}

# Prints the live members: the root's session, those found before, and all that they started.
# With an argument each id has its start, which tells it from a later process of that id.
members() {
	processes | awk -v root="$root" -v known="$root $tree" -v surveyed=" $surveyed" -v dated="$1" '
		{ sub(/\(.*\) /, "") }
		$1 ~ /^[0-9]+$/ && $1 > 1 && $2 !~ /^Z/ {
			parent[$1] = $3; session[$1] = $5; name[$1] = $1 "@" (NF > 21 ? $21 : $7 $8 $9 $10)
			if (index(surveyed, " " name[$1] " ")) own[$1]
		}
		END {
			for (i = split(known, ids, " "); i > 0; i--) own[ids[i]]
			do {
				grew = 0
				for (id in parent) if (!(id in shown) && (id in own || parent[id] in own || session[id] in own)) {
					own[id]; shown[id]; grew = 1
					printf "%s ", (dated ? name[id] : id)
				}
			} while (grew)
		}'
}

# One empty look proves nothing: a member may fork and exit between the listing and the reading.
scan() {
	found=$(members)
	tree=${found:-$(members)}
}

while read -r line; do
	case $line in
	survey | eof) surveyed=$(members dated) ;;
	*) root=$line ;;
	esac
	[ "$line" != eof ] || exec 3>&-
done
[ -n "$root" ] || exit 0

scan
exec 3>&-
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
