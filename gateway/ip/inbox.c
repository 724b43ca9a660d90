#include "gateway/ip/inbox.h"

#include <lwip/prot/iana.h>
#include <lwip/prot/ieee.h>
#include <lwip/prot/ip.h>
#include <stdatomic.h>

#include "gateway/manage/sessions.h"

enum {
    RING_SIZE = 2048, /* a power of two, so that the counts may wrap */
    ARP_TARGET_OFFSET = 24,
    IP_HEADER_SIZE = 20,
    DHCP_CLIENT_OFFSET = 8 + 28, /* from the UDP header to chaddr */
};

static struct {
    atomic_uint address_head;
    atomic_uint address_tail;
    atomic_uint vlan;
    atomic_uint ipv4;       /* 0: none */
    atomic_uint ntp_server; /* 0: none */
    atomic_bool dhcp;
    atomic_bool snmp;
} ours;

static struct {
    atomic_size_t written;
    atomic_size_t read;
    uint8_t bytes[RING_SIZE];
} ring;

void frl_inbox_listen(const uint8_t address[FRL_ADDRESS_SIZE], uint16_t vlan, const uint8_t ipv4[4],
                      bool dhcp, bool snmp, const uint8_t ntp_server[4])
{
    frl_reader reader = frl_read(address, FRL_ADDRESS_SIZE);
    ours.address_head = frl_take_uint(&reader, 4);
    ours.address_tail = frl_take_uint(&reader, 2);
    ours.vlan = vlan;
    reader = frl_read(ipv4, 4);
    ours.ipv4 = frl_take_uint(&reader, 4);
    reader = frl_read(ntp_server, 4);
    ours.ntp_server = frl_take_uint(&reader, 4);
    ours.dhcp = dhcp;
    ours.snmp = snmp;
}

static bool take_our_address(frl_reader *reader)
{
    const uint32_t head = frl_take_uint(reader, 4);
    return frl_take_uint(reader, 2) == ours.address_tail && head == ours.address_head &&
           !reader->failed;
}

static bool take_our_ipv4(frl_reader *reader)
{
    const uint32_t ipv4 = frl_take_uint(reader, 4);
    return ipv4 != 0 && ipv4 == ours.ipv4;
}

/* lwIP would answer a datagram for any other port with an ICMP error. */
static bool wants_packet(frl_reader packet, bool to_our_address)
{
    frl_reader header = packet;
    const size_t header_size = 4 * (size_t)(frl_take_uint(&header, 1) & 0x0F);
    (void)frl_take(&header, 8);
    const uint32_t protocol = frl_take_uint(&header, 1);
    (void)frl_take(&header, 2);
    const uint32_t source = frl_take_uint(&header, 4);
    const bool to_us = take_our_ipv4(&header) && to_our_address;
    if (protocol != IP_PROTO_UDP || header_size < IP_HEADER_SIZE) {
        return to_us && protocol == IP_PROTO_ICMP;
    }
    (void)frl_take(&packet, header_size);
    frl_reader ports = packet;
    const uint32_t source_port = frl_take_uint(&ports, 2);
    const uint32_t port = frl_take_uint(&ports, 2);
    if (port == LWIP_IANA_PORT_DHCP_CLIENT) {
        return ours.dhcp && frl_take(&packet, DHCP_CLIENT_OFFSET) && take_our_address(&packet);
    }
    const bool is_time =
        source_port == LWIP_IANA_PORT_SNTP && source != 0 && source == ours.ntp_server;
    return to_us &&
           (is_time || port == FRL_MANAGEMENT_PORT || (port == LWIP_IANA_PORT_SNMP && ours.snmp));
}

/* Out of line, so that a secured frame does not pay for the registers that this needs. */
__attribute__((noinline)) static bool wants_ip(const uint8_t *frame, bool is_arp,
                                               const uint8_t *packet, size_t size)
{
    frl_reader destination = frl_read(frame, FRL_ADDRESS_SIZE);
    frl_reader reader = frl_read(packet, size);
    const bool to_our_address = take_our_address(&destination);
    if (!to_our_address && memcmp(frame, "\xFF\xFF\xFF\xFF\xFF\xFF", FRL_ADDRESS_SIZE) != 0) {
        return false;
    }
    return is_arp ? frl_take(&reader, ARP_TARGET_OFFSET) && take_our_ipv4(&reader)
                  : wants_packet(reader, to_our_address);
}

bool frl_inbox_wants(const uint8_t *frame, size_t size)
{
    frl_reader reader = frl_read(frame, size);
    (void)frl_take(&reader, FRL_ADDRESSES_SIZE);
    uint32_t type = frl_take_uint(&reader, 2);
    uint32_t vlan = 0;
    if (type == ETHTYPE_VLAN) {
        const uint32_t control_and_type = frl_take_uint(&reader, 4);
        vlan = control_and_type >> 16 & 0x0FFF;
        type = control_and_type & 0xFFFF;
    }
    return (type == ETHTYPE_ARP || type == ETHTYPE_IP) && !reader.failed &&
           reader.left <= FRL_MTU_MAX && (vlan == 0 || vlan == ours.vlan) &&
           wants_ip(frame, type == ETHTYPE_ARP, reader.at, reader.left);
}

static size_t before_wrap(size_t position, size_t size)
{
    const size_t room = RING_SIZE - position % RING_SIZE;
    return size < room ? size : room;
}

static void write_at(size_t position, const uint8_t *bytes, size_t size)
{
    const size_t first = before_wrap(position, size);
    memcpy(&ring.bytes[position % RING_SIZE], bytes, first);
    memcpy(ring.bytes, &bytes[first], size - first);
}

static void read_at(size_t position, uint8_t *bytes, size_t size)
{
    const size_t first = before_wrap(position, size);
    memcpy(bytes, &ring.bytes[position % RING_SIZE], first);
    memcpy(&bytes[first], ring.bytes, size - first);
}

bool frl_inbox_put(const uint8_t *frame, size_t size)
{
    const uint16_t length = (uint16_t)size;
    const size_t position = ring.written;
    if (sizeof length + size > RING_SIZE - (position - ring.read)) {
        return false;
    }
    write_at(position, (const uint8_t *)&length, sizeof length);
    write_at(position + sizeof length, frame, size);
    ring.written = position + sizeof length + size;
    return true;
}

size_t frl_inbox_peek(void)
{
    uint16_t length = 0;
    if (ring.read != ring.written) {
        read_at(ring.read, (uint8_t *)&length, sizeof length);
    }
    return length;
}

void frl_inbox_take(uint8_t *frame)
{
    const size_t size = frl_inbox_peek();
    const size_t position = ring.read + sizeof(uint16_t);
    if (frame) {
        read_at(position, frame, size);
    }
    ring.read = position + size;
}
