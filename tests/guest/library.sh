# shellcheck shell=bash
# Sourced before each test's script, in the guest. Files written to the current folder come back.
set -eu
cp -r /share/root/. /
URL=http://127.0.0.1:10064

# nap SECONDS: sleeps without starting a program, which would take interrupts and emulation time.
mkfifo /tmp/silence
nap() { read -rt "$1" <>/tmp/silence || true; }

# Moves all that can move to CPU 0. Any program's system calls wake the kernel's RCU thread.
spare_other_cpus() {
	local path
	for path in /proc/irq/*/smp_affinity /sys/devices/virtual/workqueue/cpumask; do
		echo 1 >"$path" || true
	done
	for path in /proc/[0-9]*; do busybox taskset -p 1 "${path##*/}" || true; done
} &>/dev/null

# watch_interrupts NAME SECONDS TIMES: saves /proc/interrupts as NAME.0 to NAME.TIMES, so far apart.
# Meanwhile it starts no program and touches no disk, which would interrupt the other CPUs.
watch_interrupts() {
	local i tables=()
	for ((i = 0; i <= $3; i++)); do
		nap "$2"
		tables+=("$(</proc/interrupts)")
	done
	for i in "${!tables[@]}"; do echo "${tables[i]}" >"$1.$i"; done
}

# await COMMAND...: retries until it succeeds, for a minute or two of guest time.
await() {
	for _ in {1..150}; do
		"$@" && return
		nap 0.5
	done
	echo "gave up waiting for: $*" >&2
	return 1
}

# Busybox starts in a fraction of the instructions that curl takes.
get() { busybox wget -q -O - "$URL$1" 2>/dev/null; }

# has PATTERN: whether a line of /metrics matches this extended regular expression.
has() { get /metrics | grep -E "$1" >/dev/null; }

samples() { get /metrics | sed -n 's/^memstall_samples_total //p'; }
sampled() { local now && now=$(samples) && ((${now:-0} >= $1)); }

# scrape NAME: saves a sample that began after this call, as NAME.prom.
scrape() {
	await sampled 1
	await sampled $(($(samples) + 2))
	get /metrics >"$1.prom"
}

# start_daemon [PREFIX...] <CONFIG: starts it, sets $daemon to its PID, and waits for a sample.
start_daemon() {
	cat >/tmp/memstall.yml
	"$@" memstall --config.file=/tmp/memstall.yml 2>>daemon.log &
	daemon=$!
	await sampled 1
}

stop_daemon() { kill "$daemon" && wait "$daemon"; }

# in_cgroup NAME COMMAND...: runs it in the cgroup /NAME, made if need be.
in_cgroup() {
	mkdir -p "/sys/fs/cgroup/$1"
	(echo 0 >"/sys/fs/cgroup/$1/cgroup.procs" && exec "${@:2}")
}
