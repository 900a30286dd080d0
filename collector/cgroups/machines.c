#include "collector/cgroups/machines.h"

#include <stdio.h>

#define LIBVIRT_ROOT_HASH_LENGTH 8

/* libvirt's machines are DRIVER-N-NAME, or DRIVER-embed-HASH-N-NAME where a program has the driver
 * built in. N changes at each start. Any other text is returned whole. */
static const char *without_libvirt_prefix(const char *machine) {
    const char *rest = after(machine, "qemu-") ?: after(machine, "lxc-") ?: after(machine, "ch-");
    if (!rest)
        return machine;
    const char *hash = after(rest, "embed-");
    if (hash && strspn(hash, HEX) == LIBVIRT_ROOT_HASH_LENGTH)
        rest = after(hash + LIBVIRT_ROOT_HASH_LENGTH, "-") ?: rest;
    size_t digits = strspn(rest, DIGITS);
    return digits && rest[digits] == '-' ? rest + digits + 1 : machine;
}

/* machined's machine-NAME.scope or, on a host without it, libvirt's NAME.libvirt-DRIVER. */
static bool parse_registered(const char *name, char ret[WORKLOAD_SIZE]) {
    const char *dot = strrchr(name, '.'), *in_scope = after(name, "machine-");
    char machine[NAME_MAX + 1];
    if (in_scope && ends_with(in_scope, ".scope"))
        unescape_unit(in_scope, (size_t)(dot - in_scope), machine);
    else if (dot && dot > name && after(dot, ".libvirt-"))
        snprintf(machine, sizeof(machine), "%.*s", (int)(dot - name), name);
    else
        return false;
    snprintf(ret, WORKLOAD_SIZE, "%s", without_libvirt_prefix(machine));
    return true;
}

/* `machinectl start` runs a guest in an instance of a service. With --register=no, systemd-nspawn
 * makes machine.slice/NAME.scope. */
static bool parse_nspawn(const char *parent, const char *name, char ret[WORKLOAD_SIZE]) {
    const char *machine = after(name, "systemd-nspawn@") ?: after(name, "systemd-vmspawn@");
    if (!machine || !ends_with(machine, ".service")) {
        if (strcmp(parent, "machine.slice") != 0 || !ends_with(name, ".scope") ||
            after(name, "run-"))
            return false;
        machine = name;
    }
    unescape_unit(machine, (size_t)(strrchr(machine, '.') - machine), ret);
    return true;
}

/* LXC 4 and later, and so LXD and Incus, make lxc.payload.NAME. Earlier releases make
 * lxc.payload/NAME or lxc/NAME, and Proxmox makes lxc/NUMBER. */
static bool parse_lxc(const char *parent, const char *name, char ret[WORKLOAD_SIZE]) {
    bool in_folder = strcmp(parent, "lxc") == 0 || strcmp(parent, "lxc.payload") == 0;
    const char *guest = after(name, "lxc.payload.") ?: in_folder ? name : "";
    if (*guest)
        snprintf(ret, WORKLOAD_SIZE, "lxc/%s", guest);
    return *guest;
}

bool machine_parse(const char *parent, const char *name, char ret[WORKLOAD_SIZE]) {
    return parse_registered(name, ret) || parse_nspawn(parent, name, ret) ||
           parse_lxc(parent, name, ret);
}

bool machine_is_inside_unit(const char *unit, const char *name) {
    /* systemd-nspawn --keep-unit puts its guest in "payload". */
    return (ends_with(unit, ".service") || ends_with(unit, ".scope")) &&
           (strcmp(name, "payload") == 0 || strcmp(name, "system.slice") == 0);
}
