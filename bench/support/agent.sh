#!/bin/sh
# The benchmarks' `command` agent: sh agent.sh FOLDER. It sleeps for as long as FOLDER/times/STEP[-TASK] says.
request=$(cat)
step=${request#*\"step\":\"}
step=${step%%\"*}
task=${PWD##*-}
[ "$step" = ping ] && echo '{}' && exit
echo "$step" >> "$1/calls"
file=$1/times/$step
[ -e "$file-$task" ] && file=$file-$task
read -r seconds < "$file"
[ "$seconds" = 0 ] || sleep "$seconds"
case $step in
  plan) cat "$1/plan.json" ;;
  review | challenge) echo '{"verdict":"approve"}' ;;
  *) echo "$task" > "task-$task.txt" && echo "{\"outcome\":\"complete\",\"commit\":\"feat: do task $task\"}" ;;
esac
