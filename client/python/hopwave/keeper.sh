# shellcheck shell=sh
# Keeps a private server, for the Python package and for the command: sh -c THIS FOLDER COMMAND...
#
# A killed process cannot clean up, so this one owns the server and its folder. Its standard input is
# the lifeline, a pipe that the kernel closes however the owner ends. Its exit status is the
# server's. It is a shell script so that whoever kills every Python does not kill it.
exec 3<&0
"$@" 3<&- &
server=$!
exec >&-
{
  read -r _ <&3
  kill $server
} &
watcher=$!
wait $server
status=$?
kill $watcher 2>&-
rm -rf "$0"
exit $status
