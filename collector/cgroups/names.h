/* What the files of the kubelet and the runtimes say of a container or a pod. */
#pragma once

#include "collector/cgroups/path.h"

/* A name has only letters, digits, '.', '_', '~' and '-'; it is empty where unknown. */
struct names {
    enum runtime runtime;
    bool is_sandbox;
    bool kubelet_omits_it;     /* it has log links for other containers, but none for this one */
    bool is_deployment_config; /* OpenShift put a version number in the pod's name */
    char namespace[NAME_MAX + 1], pod[NAME_MAX + 1], container[NAME_MAX + 1];
    /* For a container in no pod: the name that outlasts a deploy, or two with a slash between. */
    char workload[WORKLOAD_SIZE];
};
