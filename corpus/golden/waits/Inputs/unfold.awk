# Makes cases for expect-verdicts.py of bodies that are written once. A line that starts with + is
# the target's alone, and one with - the source's. One that starts with N* stands N times.
function flush() { if (heading) printf "%s\n%s--\n%s", heading, source, target; source = target = "" }
/^== / { flush(); heading = $0; next }
/^#/ { next }
/^[0-9]+\*/ { line = $0; sub(/^[0-9]+\*/, "", line); for (i = int($0); i > 0; i--) { source = source line "\n"; target = target line "\n" } next }
/^[^+]/ { source = source substr($0, /^-/ ? 2 : 1) "\n" }
/^[^-]/ { target = target substr($0, /^\+/ ? 2 : 1) "\n" }
END { flush() }
