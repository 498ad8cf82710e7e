<!-- Note: a comment -->
<system version="1">
<cpu numaid="0">
	<pci busid="0000:10:00.0" class="0x060400" link_speed="16.0 GT/s PCIe" link_width="16">
		<pci busid="0000:11:00.0" class="0x030200" device="0x2330" link_speed="8 GT/s" link_width="8">
<gpu dev="1" sm="90"><nvlink target="0000:2a:00.0" count="3" tclass="0x030200"/></gpu></pci>
		<pci busid="0000:12:00.0" class="0x020700" link_speed="16 GT/s" link_width="16">
<nic><net name="mlx5_0" dev="0" speed="56000"/></nic></pci>
	</pci>
	<pci busid="0000:2A:00.0" class="0x030200" device="0x2330" link_speed="32 GT/s" link_width="0">
<gpu dev="0" sm="90"><nvlink target="0000:11:00.0" count="3" tclass="0x030200"/></gpu></pci>
</cpu>
</system>
