/* Importing fabrics, from ibnetdiscover and Slurm. */
#include "inspect.h"

static const char records[] =
    "# Topology file\nvendid=0x2c9\nswitchguid=0xa1(a1)\n"
    "Switch\t41 \"S-00a1\"\t\t# \"MF0;left:MQM8700/U1\" enhanced port 0 lid 1 lmc 0\n"
    "[1]\t\"H-00b1\"[1](b1) \t\t# \"n1 mlx5_0\" lid 3 4xHDR\n"
    "[2]\t\"H-00b2\"[1](b2) \t\t# \"n1 mlx5_1\" lid 4 2xHDR\n"
    "[3]\t\"S-00a2\"[3]\t\t# \"MF0;right:MQM8700/U1\" lid 2 4xEDR\n"
    "[4]\t\"S-00a2\"[4]\t\t# \"MF0;right:MQM8700/U1\" lid 2 4xEDR\n"
    "[41]\t\"H-00c1\"[1](c1) \t\t# \"Mellanox Technologies Aggregation Node\" lid 9 4xHDR\n\n"
    "Switch\t41 \"S-00a2\"\t\t# \"MF0;right:MQM8700/U1\" enhanced port 0 lid 2 lmc 0\n"
    "[1]\t\"H-00b3\"[1](b3) \t\t# \"n2 mlx5_0\" lid 5 4xQDR\n"
    "[3]\t\"S-00a1\"[3]\t\t# \"MF0;left:MQM8700/U1\" lid 1 4xEDR\n"
    "[4]\t\"S-00a1\"[4]\t\t# \"MF0;left:MQM8700/U1\" lid 1 4xEDR\n\n"
    "Ca\t1 \"H-00b3\"\t\t# \"n2 mlx5_0\"\n"
    "[1](b3) \t\"S-00a2\"[1]\t\t# lid 5 lmc 0 \"MF0;right:MQM8700/U1\" lid 2 4xQDR\n";

static const char ports[] =
    "DR path slid 0; dlid 0; 0,1 -> new Switch {00a1} portnum 0 lid 0-0 \"\"\n"
    "CA 3 1 0x00b1 4x HDR - SW 1 1 0x00a1 ( 'n1 mlx5_0' - 'left' )\n"
    "SW 1 1 0x00a1 4x HDR - CA 3 1 0x00b1 ( 'left' - 'n1 mlx5_0' )\n"
    "CA 4 1 0x00b2 2x HDR - SW 1 2 0x00a1 ( 'n1 mlx5_1' - 'left' )\n"
    "SW 1 3 0x00a1 4x EDR - SW 2 3 0x00a2 ( 'left' - 'right' )\n"
    "SW 2 3 0x00a2 4x EDR - SW 1 3 0x00a1 ( 'right' - 'left' )\n"
    "SW 2 4 0x00a2 4x EDR - SW 1 4 0x00a1 ( 'right' - 'left' )\n"
    "SW 2 5 0x00a2 4x ???                   'right'\n"
    "CA 5 1 0x00b3 4x QDR - SW 2 1 0x00a2 ( 'n2 mlx5_0' - 'right' )\n";

static const char tree[] = "# Two racks\n"
                           "SwitchName=s0 Nodes=gpu[08-10],login LinkSpeed=100\n"
                           "switchname=s1\tnodes=r[1-2]n[0,5] # the old rack\n"
                           "SwitchName=top \\\n  Switches=s[0-1]\n";

static void both_listings_give_each_cable_once_at_its_rate(void)
{
    for (int i = 0; i < 2; i++) {
        write_file("fabric.txt", "%s", i == 0 ? records : ports);
        json_auto_t *platform = imported("ibnetdiscover fabric.txt --gpus 4");
        assert_counts(platform, 8, 2, 4, 2);
        assert_near(gigabytes_between(platform, "n1.nic0", "left"), 4 * 50 / 8.0, 1e-9);
        assert_near(gigabytes_between(platform, "n1.nic1", "left"), 2 * 50 / 8.0, 1e-9);
        assert_near(gigabytes_between(platform, "right", "n2.nic0"), 4 * 8 / 8.0, 1e-9);
        assert_near(gigabytes_between(platform, "left", "right"), 2 * 4 * 25 / 8.0, 1e-9);
        assert_file_matches("p.yaml", "*Note: hosts with fewer cables*(n2)*");
    }
}

static void a_nodes_nics_are_found_by_device_name(void)
{
    write_file("fabric.txt", "%s", records);
    write_file("topo.txt",
               "GPU0 mlx5_1 mlx5_0\nGPU0 X PIX SYS\nmlx5_1 PIX X SYS\nmlx5_0 SYS SYS X\n");
    json_auto_t *platform = imported("ibnetdiscover fabric.txt --node topo.txt");
    assert_counts(platform, 2, 2, 4, 2);
    assert_near(gigabytes_between(platform, "n1.nic0", "left"), 12.5, 1e-9);
    assert_near(gigabytes_between(platform, "n2.nic1", "right"), 4, 1e-9);
    assert_file_matches("p.yaml", "*SHARP*name: left, reduces: true*");
}

static void adapters_with_the_same_description_are_different_hosts(void)
{
    write_file("fabric.txt", "CA 1 1 0x1 4x EDR - SW 9 1 0x9 ( 'ubuntu mlx5_0' - 'sw' )\n"
                             "CA 2 1 0x2 4x EDR - SW 9 2 0x9 ( 'ubuntu mlx5_0' - 'sw' )\n"
                             "SW 9 2 0x9 1x EDR - CA 2 1 0x2 ( 'sw' - 'ubuntu mlx5_0' )\n");
    json_auto_t *platform = imported("ibnetdiscover fabric.txt");
    assert_counts(platform, 2, 2, 2, 1);
    assert_near(gigabytes_between(platform, "unnamed1.nic0", "sw"), 25 / 8.0, 1e-9);
}

static void damaged_listings_are_refused_with_their_defects(void)
{
    const char *islands = "CA 1 1 0x1 4x EDR - SW 8 1 0x8 ( 'a HCA-1' - 'one' )\n"
                          "CA 2 1 0x2 4x EDR - SW 9 1 0x9 ( 'b HCA-1' - 'two' )\n";
    assert_refused("ibnetdiscover", islands, "*no cables lead from a to b*--hosts*");
    paddock_ok("import ibnetdiscover bad.txt --hosts b");
    assert_refused("ibnetdiscover", edited(ports, "SW 2 4", "SW 2 3"),
                   "*bad.txt:7:*another cable*");
    assert_refused("ibnetdiscover", edited(ports, " - 'right' )", ""), "*bad.txt:5:*cut*");
    assert_refused("ibnetdiscover", edited(records, "Switch\t41", "#"),
                   "*bad.txt:5:*start is missing*");
    assert_refused("ibnetdiscover", "ibwarn: no such device\n", "*lists no cable*");
}

static void slurm_uplinks_carry_what_is_below_them(void)
{
    write_file("topology.conf", "%s", tree);
    json_auto_t *platform =
        imported("slurm topology.conf --gpus 2 --nics 2 --nic edr --oversubscription 4");
    assert_counts(platform, 16, 8, 16, 3);
    assert_near(gigabytes_between(platform, "gpu09.nic1", "s0"), 12.5, 1e-9);
    assert_near(gigabytes_between(platform, "r2n5.nic0", "s1"), 12.5, 1e-9);
    assert_near(gigabytes_between(platform, "s1", "top"), 4 * 2 * 12.5 / 4, 1e-9);
    json_auto_t *part = imported("slurm topology.conf --hosts 'gpu*,r1n[0,5]'");
    assert_counts(part, 40, 5, 5, 3);
    assert_near(gigabytes_between(part, "s1", "top"), 4 * 25, 1e-9);
}

static void blocks_and_rootless_trees_get_an_assumed_root(void)
{
    write_file("topology.conf",
               "BlockName=b1 Nodes=n[1-2]\nBlockName=b2 Nodes=n3\nBlockSizes=1,2\n");
    write_file("node.yaml", "nodes: [{gpus: 2, gpu: t4, interconnect: pcie3, nic: eth50}]\n"
                            "control: {decide: 1ms}\n");
    json_auto_t *platform = imported("slurm topology.conf node.yaml");
    assert_counts(platform, 6, 3, 3, 3);
    assert_near(gigabytes_between(platform, "b1", "assumed-root"), 2 * 50 / 8.0, 1e-9);
    assert_file_matches("p.yaml", "*no switch joins b[1-2]*type: t4*decide: 1ms*");
}

static void a_node_on_two_leaves_has_a_nic_on_each(void)
{
    write_file("topology.conf",
               "SwitchName=a Level=0 Nodes=n[1-2]\nSwitchName=b Level=0 Nodes=n[1-2]\n"
               "SwitchName=c Level=1 Nodes=n[1-2] Switches=a,b\n");
    json_auto_t *platform = imported("slurm topology.conf");
    assert_counts(platform, 16, 2, 4, 3);
    assert_near(gigabytes_between(platform, "n2.nic1", "b"), 25, 1e-9);
}

static void bad_slurm_files_are_refused_at_their_line(void)
{
    assert_refused("slurm", edited(tree, "s[0-1]", "s[0-2]"),
                   "*bad.txt:4:*'s2' has no SwitchName*");
    assert_refused("slurm", edited(tree, "s[0-1]", "s[0-1],top"), "*hangs from itself*");
    assert_refused("slurm", edited(tree, "08-10", "10-08"), "*bad.txt:2:*bad range*");
    assert_refused("slurm", edited(tree, "08-10", "0-999999999"), "*bad.txt:2:*limit*");
    assert_refused("slurm", edited(tree, "switchname", "swichname"), "*bad.txt:3:*did you mean*");
    assert_refused("slurm", edited(tree, "=s1", "=s0"), "*bad.txt:3:*defined twice*");
    assert_refused("slurm", edited(tree, ",login", ", login"), "*bad.txt:2:*no spaces*");
}

static void pasted_fabrics_read_like_clean_ones(void)
{
    assert_survives_pasting("ibnetdiscover", records);
    assert_survives_pasting("ibnetdiscover", ports);
    assert_survives_pasting("slurm", tree);
}

static void a_mapped_name_outlasts_the_adapters_own_record(void)
{
    write_file(
        "fabric.txt", "%s",
        edited(records, "\"H-00b3\"\t\t# \"n2 mlx5_0\"", "\"H-00b3\" # \"MT4123 ConnectX6\""));
    json_auto_t *platform = imported("ibnetdiscover fabric.txt");
    assert_near(gigabytes_between(platform, "n2.nic0", "right"), 4, 1e-9);
}

static void a_cable_of_unknown_speed_keeps_its_width(void)
{
    write_file("fabric.txt", "%s", edited(records, "2xHDR", "2x?\?\?"));
    json_auto_t *platform = imported("ibnetdiscover fabric.txt");
    assert_near(gigabytes_between(platform, "n1.nic1", "left"), 2 * 50 / 8.0, 1e-9);
    assert_file_matches("p.yaml", "*assumed: the cables' speed*");
}

static void slurms_own_spellings_are_read(void)
{
    write_file("topology.conf", "SwitchName=spare\n"
                                "SwitchName=a Nodes=\"n1 n2, n3\"\n"
                                "SwitchName=b\\\n Nodes=n4,\\\nn5\n"
                                "SwitchName=empty Level=1 Nodes= Switches=spare\n"
                                "SwitchName=top Switches=a,b,empty\n");
    json_auto_t *platform = imported("slurm topology.conf --gpus 1");
    assert_counts(platform, 5, 5, 5, 5);
    assert_near(gigabytes_between(platform, "a", "top"), 3 * 25, 1e-9);
    assert_near(gigabytes_between(platform, "b", "top"), 2 * 25, 1e-9);
    assert_refused("slurm", "SwitchName=a Nodes=ALL\n", "*bad.txt:1:*list them*");
    assert_refused("slurm", "Include\tmore.conf\nSwitchName=a Nodes=n1\n", "*bad.txt:1: Include*");
    assert_refused("slurm", edited(tree, "LinkSpeed=100", "Switches=s1"), "*bad.txt:2:*either*");
}

static void slurm_trees_past_their_limits_are_refused(void)
{
    g_autoptr(GString) chain = g_string_new("SwitchName=s0 Nodes=n\n");
    for (int level = 1; level <= 40; level++) {
        g_string_append_printf(chain, "SwitchName=s%d Switches=s%d\n", level, level - 1);
    }
    assert_refused("slurm", chain->str, "*limit of 32 levels*");
    assert_refused("slurm", "SwitchName=a Nodes=a[1-300000]\nSwitchName=b Nodes=b[1-300000]\n",
                   "*bad.txt:2:*524288 names*");
    assert_refused("slurm", "SwitchName=a Nodes=a[0-131072]\n", "*bad.txt:1:*131072 GPUs*");
    assert_refused("slurm", "SwitchName=a Nodes=a[0-16384]\n", "*16385 hosts of 8 GPUs*--hosts*");
}

static void the_node_may_come_from_a_pipe(void)
{
    write_file("topology.conf", "%s", tree);
    write_file("topo.txt", "GPU0 GPU1\nGPU0 X PHB\nGPU1 PHB X\n");
    assert_piped("topo.txt", "import slurm topology.conf --node /dev/stdin --out piped.yaml");
    json_auto_t *platform = paddock_json("platform piped.yaml");
    assert_counts(platform, 16, 8, 8, 3);
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    ADD_TEST(both_listings_give_each_cable_once_at_its_rate);
    ADD_TEST(a_nodes_nics_are_found_by_device_name);
    ADD_TEST(adapters_with_the_same_description_are_different_hosts);
    ADD_TEST(damaged_listings_are_refused_with_their_defects);
    ADD_TEST(slurm_uplinks_carry_what_is_below_them);
    ADD_TEST(blocks_and_rootless_trees_get_an_assumed_root);
    ADD_TEST(a_node_on_two_leaves_has_a_nic_on_each);
    ADD_TEST(bad_slurm_files_are_refused_at_their_line);
    ADD_TEST(pasted_fabrics_read_like_clean_ones);
    ADD_TEST(a_mapped_name_outlasts_the_adapters_own_record);
    ADD_TEST(a_cable_of_unknown_speed_keeps_its_width);
    ADD_TEST(slurms_own_spellings_are_read);
    ADD_TEST(slurm_trees_past_their_limits_are_refused);
    ADD_TEST(the_node_may_come_from_a_pipe);
    return g_test_run();
}
