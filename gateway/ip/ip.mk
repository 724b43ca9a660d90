# The gateway's own IP, on lwIP, for the firmware and for the Linux daemon.

IP_SRC := $(wildcard gateway/ip/*.c)
IP_CPPFLAGS := -Igateway/ip/config -isystem $(LWIP_DIR)/src/include
# -MMD does not see these, which lwIP's headers include.
IP_CONFIG := $(wildcard gateway/ip/config/*.h gateway/ip/config/arch/*.h)
# Its ASN.1 decoder shifts a negative number left, which GCC and Clang both define.
LWIP_CFLAGS := -w -fno-sanitize=shift-base
LWIP_FILES := src/netif/ethernet.c \
    $(addprefix src/core/,def.c inet_chksum.c init.c ip.c mem.c memp.c netif.c pbuf.c timeouts.c \
        udp.c ipv4/dhcp.c ipv4/etharp.c ipv4/icmp.c ipv4/ip4.c ipv4/ip4_addr.c) \
    src/apps/sntp/sntp.c $(addprefix src/apps/snmp/snmp_,asn1.c core.c msg.c pbuf_stream.c raw.c)
