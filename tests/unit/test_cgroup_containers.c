/* Containers and pods, named from the files that the kubelet and the runtimes keep. */
#include "tests/support/unit.h"

#include <stdio.h>
#include <string.h>

#include "base/buffer.h"
#include "tests/support/tree_rig.h"

#define ID "8618d3540ce713dd59ed0549719643a71dd482c40c21685773e7ac1291b004f5"
#define OTHER_ID "18b2adc8507104e412c946bec11679590801f547eee513fa298054f14fbf4240"
#define UID "1544eb37-e4f7-49eb-8cc4-3d01c41be77b"
#define POD "checkout-7d9f8b6c5d-x2k4p"

#define SLICE_OF(prefix) prefix "-pod1544eb37_e4f7_49eb_8cc4_3d01c41be77b.slice"
#define SYSTEMD_POD "/kubepods.slice/kubepods-burstable.slice/" SLICE_OF("kubepods-burstable")
#define PLAIN_POD "/kubepods/besteffort/pod" UID
#define ROOTLESS "/user.slice/user-1000.slice/user@1000.service/user.slice"

#define LINK(id) "/var/log/containers/" POD "_shop_app-" id ".log"
#define CONTAINERD_FILE "/run/containerd/io.containerd.runtime.v2.task/k8s.io/" ID "/config.json"
#define CRIO_FILE "/run/containers/storage/overlay-containers/" ID "/userdata/config.json"
#define DOCKER_FILE(data) data "/containers/" ID "/config.v2.json"
#define PODMAN_FILE(data, name) data "/containers/storage/" name "containers.json"

#define CONTAINERD_JSON(type)                                                                      \
    "{\"process\":{\"env\":[\"A=\\\"annotations\\\":{\"]},\"annotations\":{"                       \
    "\"io.kubernetes.cri.container-name\":\"app\",\"io.kubernetes.cri.container-type\":\"" type    \
    "\",\"io.kubernetes.cri.sandbox-name\":\"" POD "\","                                           \
    "\"io.kubernetes.cri.sandbox-namespace\":\"shop\"}}"
#define KUBELET_JSON(key, type)                                                                    \
    "{\n\t\"io.kubernetes.pod.name\": \"" POD "\",\n\t\"io.kubernetes.pod.namespace\": \"shop\","  \
    "\n\t\"io.kubernetes.container.name\": \"app\",\n\t\"io.kubernetes." key "\": \"" type "\"\n}"
#define CRIO_JSON(type) "{\"annotations\": " KUBELET_JSON("cri-o.ContainerType", type) "}"
#define SHIM_JSON(type) "{\"Config\":{\"Labels\":" KUBELET_JSON("docker.type", type) "}}"
#define DOCKER_JSON "{\"State\":{\"Name\":\"no\"},\"Path\":null,\"Name\":\"/web_1\"}"
#define PODMAN_JSON                                                                                \
    "[{\"id\":\"" OTHER_ID "\",\"names\":[\"no\"]},{\"id\":\"" ID "\",\"names\":[\"web_1\"]}]"

struct scene {
    const char *cgroup, *file, *text, *runtime;
};

static const struct cgroup_labels *set_up(struct tree_rig *rig, const struct scene *scene,
                                          const char *keys) {
    char child[512];
    snprintf(child, sizeof(child), "%s/container/init.scope", scene->cgroup);
    sim_write_file(rig->sim, "/etc/passwd",
                   "root:x:0:0::/root:\nann:x:1000:100::/home/ann:/bin/sh");
    sim_write_file(rig->sim, scene->file, scene->text);
    sim_cgroup_create(rig->sim, child);
    tree_configure(rig, keys);
    return &tree_work(rig, child)->labels;
}

static void assert_container(const struct cgroup_labels *labels, const struct scene *scene) {
    char id[128];
    snprintf(id, sizeof(id), "%s://" ID, scene->runtime);
    assert_string_equal(labels->cgroup, scene->cgroup);
    assert_string_equal(labels->container_id, id);
}

UNIT_TEST(a_kubernetes_container_is_named_under_every_runtime_and_driver) {
    static const struct scene scenes[] = {
        {SYSTEMD_POD "/cri-containerd-" ID ".scope", LINK(ID), "", "containerd"},
        {SYSTEMD_POD "/crio-" ID ".scope", LINK(ID), "", "cri-o"},
        {SYSTEMD_POD "/docker-" ID ".scope", LINK(ID), "", "docker"},
        {"/kubepods.slice/" SLICE_OF("kubepods") "/crio-" ID ".scope", LINK(ID), "", "cri-o"},
        {"/kubelet.slice/kubelet-kubepods.slice/" SLICE_OF("kubelet-kubepods") "/crio-" ID ".scope",
         LINK(ID), "", "cri-o"},
        {"/system.slice/containerd.service/" SLICE_OF("kubepods-besteffort") ":cri-containerd:" ID,
         LINK(ID), "", "containerd"},
        {PLAIN_POD "/" ID, LINK(ID), "", "containerd"},
        {PLAIN_POD "/crio-" ID, LINK("8618d3540ce713"), "", "cri-o"}, /* a link that was cut */
        {PLAIN_POD "/" ID, CONTAINERD_FILE, CONTAINERD_JSON("container"), "containerd"},
        {PLAIN_POD "/crio-" ID, CRIO_FILE, CRIO_JSON("container"), "cri-o"},
        {PLAIN_POD "/" ID, DOCKER_FILE("/var/lib/docker"), SHIM_JSON("container"), "docker"},
    };
    for (const struct scene *scene = scenes; scene < scenes + ARRAY_SIZE(scenes); scene++) {
        TREE_RIG;
        const struct cgroup_labels *labels = set_up(rig, scene, "max_depth: 1");
        assert_container(labels, scene);
        assert_string_equal(labels->workload, "shop/checkout/app");
        assert_string_equal(labels->namespace, "shop");
        assert_string_equal(labels->pod, POD);
        assert_string_equal(labels->container, "app");
        assert_string_equal(labels->uid, UID);
    }
}

UNIT_TEST(sandboxes_and_monitors_fold_into_their_pod) {
    static const struct scene scenes[] = {
        {PLAIN_POD "/" ID, CONTAINERD_FILE, CONTAINERD_JSON("sandbox")},
        {PLAIN_POD "/crio-" ID, CRIO_FILE, CRIO_JSON("sandbox")},
        {PLAIN_POD "/" ID, DOCKER_FILE("/var/lib/docker"), SHIM_JSON("podsandbox")},
        {PLAIN_POD "/" ID, LINK(OTHER_ID), ""},
        {PLAIN_POD "/crio-conmon-" ID, LINK(ID), ""},
        {PLAIN_POD "/libpod-conmon-" ID ".scope", LINK(ID), ""},
    };
    for (const struct scene *scene = scenes; scene < scenes + ARRAY_SIZE(scenes); scene++) {
        TREE_RIG;
        sim_write_file(sim, "/var/log/pods/shop_" POD "_" UID "/app/0.log", "");
        const struct cgroup_labels *labels = set_up(rig, scene, "");
        assert_string_equal(labels->workload, "shop/checkout");
        assert_string_equal(labels->container, "");
        tree_run(rig, 20);
        assert_goes_to(scene->cgroup, PLAIN_POD);
    }
}

/* The DaemonSet mounts /var/log/containers, but not /var/log/pods. */
UNIT_TEST(a_pod_is_named_by_any_container_in_it) {
    static const struct scene scenes[] = {
        {SYSTEMD_POD "/crio-" ID ".scope", LINK(ID), ""},
        {SYSTEMD_POD "/" ID, CONTAINERD_FILE, CONTAINERD_JSON("container")},
    };
    for (const struct scene *scene = scenes; scene < scenes + ARRAY_SIZE(scenes); scene++) {
        TREE_RIG;
        sim_cgroup_create(sim, SYSTEMD_POD "/crio-" OTHER_ID ".scope"); /* the sandbox */
        sim_cgroup_create(sim, SYSTEMD_POD "/crio-conmon-" ID ".scope");
        set_up(rig, scene, "");
        tree_run(rig, 10);
        const struct cgroup_labels *labels =
            &tree_work(rig, SYSTEMD_POD "/crio-conmon-" ID ".scope")->labels;
        assert_string_equal(labels->cgroup, SYSTEMD_POD);
        assert_string_equal(labels->workload, "shop/checkout");
        assert_string_equal(labels->container, "");
    }
}

#define DOCKER_SCOPE "/system.slice/docker-" ID ".scope"
#define LABELLED(name, labels) "{\"Config\":{\"Labels\":{" labels "}},\"Name\":\"/" name "\"}"
#define IN_DOCKER(name, labels) DOCKER_SCOPE, DOCKER_FILE("/var/lib/docker"), LABELLED(name, labels)
#define SWARM_TASK                                                                                 \
    IN_DOCKER("shop_web.1.k3v9x0q7m2c8r5t1z6b4n0w8d",                                              \
              "\"com.docker.swarm.service.name\":\"shop_web\"")
#define ECS_LABELS(name)                                                                           \
    "\"com.amazonaws.ecs.container-name\":\"" name "\","                                           \
    "\"com.amazonaws.ecs.task-definition-family\":\"billing\""
#define NERDCTL_FILE(run, namespace)                                                               \
    run "/containerd/io.containerd.runtime.v2.task/" namespace "/" ID "/config.json"
#define NERDCTL_JSON "{\"annotations\":{\"nerdctl/hostname\":\"no\",\"nerdctl/name\":\"web\"}}"
#define CRIO_SCOPE SYSTEMD_POD "/crio-" ID ".scope"
#define IN_POD(pod) CRIO_SCOPE, "/var/log/containers/" pod "_shop_app-" ID ".log", ""

struct naming {
    const char *workload;
    struct scene scene;
};

static void assert_namings(const struct naming *namings, size_t n, const char *keys) {
    for (const struct naming *naming = namings; naming < namings + n; naming++) {
        TREE_RIG;
        const struct cgroup_labels *labels = set_up(rig, &naming->scene, keys);
        assert_string_equal(labels->workload, naming->workload);
        if (naming->scene.runtime)
            assert_container(labels, &naming->scene);
    }
}

UNIT_TEST(a_schedulers_container_keeps_its_name_across_a_deploy) {
    static const struct naming namings[] = {
        {"shop_web", {SWARM_TASK}},
        {"billing/api-server",
         {IN_DOCKER("ecs-billing-41-apiserver-c2d8f0a6b1e497d3aa01", ECS_LABELS("api-server"))}},
        {"billing/~internal~ecs~pause",
         {IN_DOCKER("ecs-billing-41-internalecspause-acc699c0cbf2d6d11700",
                    ECS_LABELS("~internal~ecs~pause"))}},
        {"cache", {IN_DOCKER("cache-" UID, "")}}, /* Nomad */
        {"nomad_init", {IN_DOCKER("nomad_init_" UID, "")}},
        {"cache",
         {"/nomad.slice/libpod-" ID ".scope", PODMAN_FILE("/var/lib", "overlay-containers/"),
          "[{\"id\":\"" ID "\",\"names\":[\"cache-" UID "\"]}]"}},
        {"shop/hello/app", {IN_POD("hello-00007-deployment-7d9f8b6c5d-x2k4p")}}, /* Knative */
        /* These only look like such names. */
        {"web.1.backup", {IN_DOCKER("web.1.backup", "")}},
        {"ecs-agent", {IN_DOCKER("ecs-agent", "")}},
        {UID, {IN_DOCKER(UID, "")}},
    };
    assert_namings(namings, ARRAY_SIZE(namings), "");
}

UNIT_TEST(a_deployment_config_loses_its_version_but_a_job_keeps_its_number) {
    static const char dns[] = "/var/log/containers/dns-default-8zqlw_openshift-dns_dns-" OTHER_ID;
    static const char *const cases[][3] = {
        {"shop/web", dns, ""},
        {"shop/web", CRIO_FILE,
         "{\"annotations\":{\"openshift.io/deployment-config.name\":\"web\"}}"},
        {"shop/web-12", CRIO_FILE, "{\"annotations\":{}}"},
        {"shop/web-12", LINK(OTHER_ID), ""},
    };
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        TREE_RIG;
        char container[64];
        snprintf(container, sizeof(container), "%s/app", cases[i][0]);
        sim_write_file(sim, cases[i][1], cases[i][2]);
        assert_string_equal(set_up(rig, &(struct scene){IN_POD("web-12-x2k4p")}, "")->workload,
                            container);
        assert_string_equal(tree_work(rig, SYSTEMD_POD)->labels.workload, cases[i][0]);
    }
}

UNIT_TEST(nerdctl_containers_go_by_their_names) {
    static const struct naming namings[] = {
        {"web",
         {"/system.slice/nerdctl-" ID ".scope", NERDCTL_FILE("/run", "default"), NERDCTL_JSON,
          "containerd"}},
        {"web", {"/default/" ID, NERDCTL_FILE("/run/k3s", "default"), NERDCTL_JSON, "containerd"}},
        {"staging/web",
         {"/staging/" ID, NERDCTL_FILE("/run", "staging"), NERDCTL_JSON, "containerd"}},
        {"web",
         {ROOTLESS "/nerdctl-" ID ".scope", NERDCTL_FILE("/run/user/1000", "default"), NERDCTL_JSON,
          "containerd"}},
    };
    assert_namings(namings, ARRAY_SIZE(namings), "max_depth: 1");
}

UNIT_TEST(docker_with_remapped_users_keeps_containers_one_folder_down) {
    static const struct naming namings[] = {
        {"web_1", {DOCKER_SCOPE, DOCKER_FILE("/var/lib/docker/231072.231072"), DOCKER_JSON}},
        {"web_1",
         {DOCKER_SCOPE, DOCKER_FILE("/var/snap/docker/common/var-lib-docker/1.2"), DOCKER_JSON}},
    };
    assert_namings(namings, ARRAY_SIZE(namings), "");
}

UNIT_TEST(a_rule_can_match_the_name_that_the_runtime_gave) {
    static const struct naming namings[] = {
        {"api", {IN_DOCKER("api-3f9c2e1", "")}},
        {"slot-1", {SWARM_TASK}},
        {"canary", {IN_POD("canary-v2-7d9f8b6c5d-x2k4p")}},
        {"billing", {IN_DOCKER("ecs-billing-41-db-c2d8f0a6b1e497d3aa01", ECS_LABELS("db"))}},
        {"guests", {"/lxc.payload.tenant-a", "/unrelated", ""}},
    };
    assert_namings(namings, ARRAY_SIZE(namings),
                   "workloads: [{match: '^([a-z]+)-[0-9a-f]{7}$', name: '$1'},"
                   "{match: '^shop_web[.]([0-9]+)', name: 'slot-$1'},"
                   "{match: '^shop/(canary)-v2-7d9f8b6c5d-x2k4p/app$', name: '$1'},"
                   "{match: '^(billing)/', name: '$1'}, {match: '^lxc/', name: guests}]");
}

UNIT_TEST(a_rule_that_can_match_paths_is_not_tried_on_names) {
    static const struct naming namings[] = {
        {"nginx-proxy", {IN_DOCKER("nginx-proxy", "")}},
        {"shop/web/app", {IN_POD("web-0")}},
        {"by-path", {"/system.slice/nginx.service", "/unrelated", ""}},
    };
    assert_namings(namings, ARRAY_SIZE(namings),
                   "workloads: [{match: nginx, name: by-path}, {match: '^.*proxy', name: no1},"
                   "{match: '^.*/app$', name: no2}, {match: '^/shop', name: no3}]");
}

UNIT_TEST(a_static_pod_keeps_the_end_of_its_nodes_name) {
    TREE_RIG;
    const struct scene scene = {"/kubepods/burstable/podfdddaf06cf500dcb43e30469b6880934/" ID,
                                "/var/log/containers/etcd-master-1_kube-system_etcd-" ID ".log",
                                ""};
    assert_string_equal(set_up(rig, &scene, "")->workload, "kube-system/etcd-master-1/etcd");
}

UNIT_TEST(docker_and_podman_containers_go_by_their_names) {
    static const char *const docker[][2] = {
        {"/system.slice/docker-" ID ".scope", DOCKER_FILE("/var/lib/docker")},
        {"/docker/" ID, DOCKER_FILE("/var/snap/docker/common/var-lib-docker")},
        {"/my/own/parent/" ID, DOCKER_FILE("/var/lib/docker")},
        {ROOTLESS "/docker-" ID ".scope", DOCKER_FILE("/home/ann/.local/share/docker")},
    };
    static const char *const podman[ARRAY_SIZE(docker)][2] = {
        {"/machine.slice/libpod-" ID ".scope", PODMAN_FILE("/var/lib", "overlay-containers/")},
        {"/libpod_parent/libpod-" ID, PODMAN_FILE("/var/lib", "btrfs-containers/volatile-")},
        {"/web.service/libpod-payload-" ID, PODMAN_FILE("/run", "overlay-containers/volatile-")},
        {ROOTLESS "/libpod-" ID ".scope", PODMAN_FILE("/home/ann/.local/share", "vfs-containers/")},
    };
    for (size_t i = 0; i < 2 * ARRAY_SIZE(docker); i++) {
        TREE_RIG;
        const struct scene scene =
            i % 2 ? (struct scene){podman[i / 2][0], podman[i / 2][1], PODMAN_JSON, "podman"}
                  : (struct scene){docker[i / 2][0], docker[i / 2][1], DOCKER_JSON, "docker"};
        const struct cgroup_labels *labels = set_up(rig, &scene, "max_depth: 1");
        assert_container(labels, &scene);
        assert_string_equal(labels->workload, "web_1");
        assert_string_equal(labels->container, "");
    }
}

UNIT_TEST(files_are_read_under_host_root_and_dockers_data_root) {
    static const char *const settings[][2] = {
        {"{\"debug\": true, \"data-root\": \"/srv/d\"}", DOCKER_FILE("/host/srv/d")},
        {"\xef\xbb\xbf{\r\n  \"data-root\" : \"/srv/d/\"\r\n}\r\n", DOCKER_FILE("/host/srv/d")},
        {"{\"data-root\": \"\"}", DOCKER_FILE("/host/var/lib/docker")},
        {"", DOCKER_FILE("/host/var/lib/docker")},
    };
    for (size_t i = 0; i < ARRAY_SIZE(settings); i++) {
        TREE_RIG;
        sim_write_file(sim, DOCKER_FILE("/var/lib/docker"), "{\"Name\":\"/not-the-hosts\"}");
        sim_write_file(sim, "/host/etc/docker/daemon.json", settings[i][0]);
        const struct scene scene = {"/docker/" ID, settings[i][1], DOCKER_JSON};
        assert_string_equal(set_up(rig, &scene, "host_root: /host")->workload, "web_1");
    }
}

UNIT_TEST(a_container_waits_for_its_name) {
    TREE_RIG;
    const struct scene scene = {"/docker/" ID, DOCKER_FILE("/var/lib/docker"), "{\"Name\":\"/we"};
    assert_string_equal(set_up(rig, &scene, "")->cgroup, "/docker");
    tree_run(rig, 5);
    sim_write_file(sim, scene.file, DOCKER_JSON);
    tree_run(rig, 1);
    assert_string_equal(tree_work(rig, scene.cgroup)->labels.workload, "web_1");
}

UNIT_TEST(without_a_usable_name_a_container_goes_by_its_path) {
    static const struct scene scenes[] = {
        {"/docker/" ID, DOCKER_FILE("/var/lib/docker"), "{\"Name\":\"/a b\"}", "docker://" ID},
        {"/docker/" ID, DOCKER_FILE("/var/lib/docker"), "{\"Name\":\"/a\\nb\"}", "docker://" ID},
        {"/docker/" ID, DOCKER_FILE("/var/lib/docker"), "{\"Name\":\"/a\\u0000\"}", "docker://" ID},
        {"/docker/" ID, DOCKER_FILE("/var/lib/docker"), "{\"Name\":7}", "docker://" ID},
        {PLAIN_POD "/crio-" ID, "/unrelated", "", "cri-o://" ID},
        {"/unknown-runtime/" ID, LINK(OTHER_ID), "", ""},
    };
    for (const struct scene *scene = scenes; scene < scenes + ARRAY_SIZE(scenes); scene++) {
        TREE_RIG;
        set_up(rig, scene, "");
        tree_run(rig, 10);
        const struct cgroup_labels *labels = &tree_work(rig, scene->cgroup)->labels;
        assert_string_equal(labels->workload, scene->cgroup);
        assert_string_equal(labels->container_id, scene->runtime);
    }
}

UNIT_TEST(values_that_a_runtime_may_write_do_not_hide_the_name) {
    static const struct naming namings[] = {
        {"web", {IN_DOCKER("web", "\"unlimited\":18446744073709551615")}},
        {"web", {IN_DOCKER("web", "\"text\":\"\\u0000\\u003c\\ud83d\\ude00\"")}},
        {"web", {IN_DOCKER("\\u0077eb", "")}},
    };
    assert_namings(namings, ARRAY_SIZE(namings), "");
}

UNIT_TEST(a_state_file_past_a_limit_names_nothing) {
    static const struct {
        const char *opening, *closing;
        size_t n;
        bool is_named;
    } cases[] = {
        {"[", "]", 2000, true},   {"[", "]", 2100, false},   /* nesting */
        {"", ",0", 99000, true},  {"", ",0", 100000, false}, /* values */
        {" ", "", 4000000, true}, {" ", "", 4 << 20, false}, /* bytes */
    };
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        TREE_RIG;
        _cleanup_(buffer_done) struct buffer text = {0};
        buffer_puts(&text, "{\"Name\":\"/web\",\"Args\":[");
        for (size_t j = 0; j <= 2 * cases[i].n; j++)
            buffer_puts(&text, j < cases[i].n    ? cases[i].opening
                               : j == cases[i].n ? "0"
                                                 : cases[i].closing);
        buffer_puts(&text, "]}");
        set_up(rig, &(struct scene){"/docker/" ID, DOCKER_FILE("/var/lib/docker"), text.data}, "");
        tree_run(rig, 10);
        assert_string_equal(tree_work(rig, "/docker/" ID)->labels.workload,
                            cases[i].is_named ? "web" : "/docker/" ID);
    }
}

UNIT_TEST(large_state_files_are_spread_over_samples_and_no_name_is_lost) {
    TREE_RIG;
    _cleanup_(buffer_done) struct buffer store = {0};
    char paths[75][96];
    for (size_t i = 0; i < ARRAY_SIZE(paths); i++) {
        snprintf(paths[i], sizeof(paths[i]), "/libpod-%064zx", i);
        sim_cgroup_create(sim, paths[i]);
        buffer_printf(&store, "%c{\"id\":\"%064zx\",\"names\":[\"named\"]}", i ? ',' : '[', i);
    }
    buffer_printf(&store, "]%*s", 3 << 20, "");
    sim_write_file(sim, PODMAN_FILE("/var/lib", "overlay-containers/"), store.data);
    tree_configure(rig, "");
    assert_int_equal(cgroup_tree_count(rig->tree).folded, ARRAY_SIZE(paths) - 6);
    tree_run(rig, 12);
    for (size_t i = 0; i < ARRAY_SIZE(paths); i++)
        assert_string_equal(tree_work(rig, paths[i])->labels.workload, "named");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_kubernetes_container_is_named_under_every_runtime_and_driver),
        cmocka_unit_test(sandboxes_and_monitors_fold_into_their_pod),
        cmocka_unit_test(a_pod_is_named_by_any_container_in_it),
        cmocka_unit_test(a_schedulers_container_keeps_its_name_across_a_deploy),
        cmocka_unit_test(a_deployment_config_loses_its_version_but_a_job_keeps_its_number),
        cmocka_unit_test(nerdctl_containers_go_by_their_names),
        cmocka_unit_test(docker_with_remapped_users_keeps_containers_one_folder_down),
        cmocka_unit_test(a_rule_can_match_the_name_that_the_runtime_gave),
        cmocka_unit_test(a_rule_that_can_match_paths_is_not_tried_on_names),
        cmocka_unit_test(a_static_pod_keeps_the_end_of_its_nodes_name),
        cmocka_unit_test(docker_and_podman_containers_go_by_their_names),
        cmocka_unit_test(files_are_read_under_host_root_and_dockers_data_root),
        cmocka_unit_test(a_container_waits_for_its_name),
        cmocka_unit_test(without_a_usable_name_a_container_goes_by_its_path),
        cmocka_unit_test(values_that_a_runtime_may_write_do_not_hide_the_name),
        cmocka_unit_test(a_state_file_past_a_limit_names_nothing),
        cmocka_unit_test(large_state_files_are_spread_over_samples_and_no_name_is_lost),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
