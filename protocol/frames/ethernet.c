#include "protocol/frames/ethernet.h"

void frl_ethernet_retag(const frl_ethernet *ethernet, const uint8_t *tag, frl_writer *out)
{
    frl_reader reader = frl_read(ethernet->frame.data, ethernet->frame.size);
    (void)frl_take(&reader, FRL_ADDRESSES_SIZE + (ethernet->vlan ? FRL_VLAN_SIZE : 0));
    frl_put(out, ethernet->destination, FRL_ADDRESSES_SIZE);
    if (tag) {
        frl_put(out, tag, FRL_VLAN_SIZE);
    }
    frl_put(out, reader.at, reader.left);
}
