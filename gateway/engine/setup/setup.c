/* Fills a gateway's memory from a configuration. */

#include "gateway/config/rule.h"
#include "gateway/engine/setup/reload.h"
#include "protocol/secret.h"

enum {
    QUEUE_MIN = 4096
};

static void *part(frl_gateway *gateway, size_t offset)
{
    return (uint8_t *)gateway + offset;
}

/* Gives a queue new memory, and takes its frames along. */
static void move_queue(frl_gateway *gateway, frl_queue *queue, size_t offset, size_t size)
{
    frl_queue previous = *queue;
    *queue = frl_queue_in(part(gateway, offset), size);
    frl_span frame;
    frl_label label;
    while (frl_queue_take(&previous, &frame, &label)) {
        if (!frl_queue_push(queue, frame, label)) {
            frl_engine_drop(gateway, FRL_DROP_QUEUE_FULL);
        }
    }
}

static void move_reassemblies(frl_reassembly *reassembly, frl_reassembly_buffer *buffers,
                              size_t count)
{
    memset(buffers, 0, count * sizeof *buffers);
    for (size_t i = 0; i < reassembly->count; i++) {
        if (reassembly->buffers[i].missing && i < count) {
            buffers[i] = reassembly->buffers[i];
        } else if (reassembly->buffers[i].missing) {
            reassembly->abandoned++;
        }
    }
    reassembly->buffers = buffers;
    reassembly->count = count;
}

/* Fills the part of the layout that no configuration changes. */
static void move_in(frl_gateway *gateway, const frl_layout *at, const frl_platform *platform)
{
    if (platform->previous) {
        *gateway = *platform->previous;
    } else {
        memset(gateway, 0, sizeof *gateway);
    }
    gateway->memory_used = 0;
    const size_t urgent = platform->urgent_queue_size;
    frl_tx_queue *tx_queues = gateway->tx_queues;
    move_queue(gateway, &tx_queues[FRL_TX_URGENT].queue, at->urgent, urgent);
    move_queue(gateway, &tx_queues[FRL_TX_URGENT_COPIES].queue, at->urgent_copies, urgent);
    move_queue(gateway, &tx_queues[FRL_TX_BULK].queue, at->bulk, platform->bulk_queue_size);
    move_queue(gateway, &tx_queues[FRL_TX_DCP_COPIES].queue, at->dcp_copies, urgent);
    move_queue(gateway, &tx_queues[FRL_TX_BULK_COPIES].queue, at->bulk_copies,
               platform->bulk_queue_size);
    move_queue(gateway, &gateway->urgent_to_plant, at->urgent_to_plant, urgent);
    move_queue(gateway, &gateway->bulk_to_plant, at->bulk_to_plant, frl_plant_bulk_size(platform));
    move_reassemblies(&gateway->reassembly, part(gateway, at->reassemblies),
                      platform->reassemblies);
}

static void set_local(frl_gateway *gateway, const frl_load *load, const frl_platform *platform)
{
    const frl_config *config = load->config;
    frl_local *local = &gateway->local;
    if (!frl_secrets_equal(local->private_key, load->private_key, FRL_PRIVATE_KEY_SIZE)) {
        memset(local->public_key, 0, FRL_PUBLIC_KEY_SIZE);
    }
    memcpy(local->address, config->address, FRL_ADDRESS_SIZE);
    memcpy(local->private_key, load->private_key, FRL_PRIVATE_KEY_SIZE);
    local->rekey_interval = config->rekey_seconds * FRL_SECOND;
    local->max_delay = config->ring ? FRL_RING_MAX_DELAY : config->max_delay_ms * FRL_MILLISECOND;
    local->vlan = config->vlan;
    local->says = (local->says & FRL_SAYS_UNSTEADY) | (config->ring ? FRL_SAYS_RING : 0) |
                  (config->peer_count > 1 ? FRL_SAYS_MANY_PEERS : 0);
    local->random = platform->random;
    local->log_key = platform->log_key;
    local->context = platform->context;
    gateway->loads++;
    /* Conversions that were stored with the last configuration must be stored with this one too. */
    gateway->conversion_changes += gateway->conversion_changes > 0;
    gateway->plant_uses_vlan &= gateway->config.vlan == config->vlan;
    gateway->config = *config;
    gateway->config.records = NULL;
    gateway->config.records_size = 0;
    gateway->status.monitor = config->monitor;
    gateway->status.ring = config->ring;
    gateway->limits.unsolicited = frl_gate_allowance_for(config->peer_count);
    gateway->limits.awaited = gateway->limits.unsolicited;
    gateway->heartbeats = NULL;
    gateway->wake_at = 0;
    gateway->look_for_job_at = 0;
    gateway->last_job_peer = 0;
}

static void start_peer(frl_gateway *gateway, frl_peer *peer, const frl_config_peer *entry)
{
    frl_remote *remote = &peer->link.remote;
    memcpy(remote->address, entry->address, FRL_ADDRESS_SIZE);
    if (entry->psk) {
        memcpy(remote->psk, entry->psk, FRL_PSK_SIZE);
    }
    frl_link_init(&peer->link, &gateway->local);
    frl_link_resize_keys(&peer->link, frl_layout_keys(NULL, entry));
    frl_handshake_init(&peer->handshake, &peer->link);
    peer->revoked = !entry->public_key;
    if (peer->revoked) {
        frl_handshake_revoke(&peer->handshake, "removed by a change that was then rolled back; "
                                               "apply a configuration to settle it");
    } else {
        memcpy(remote->public_key, entry->public_key, FRL_PUBLIC_KEY_SIZE);
    }
}

static void set_other_key(frl_peer *peer, const frl_config_peer *entry, frl_other_key **vacant)
{
    peer->handshake.other = entry->next_public_key ? (*vacant)++ : NULL;
    if (entry->next_public_key) {
        const bool next_in_use =
            memcmp(peer->link.remote.public_key, entry->next_public_key, FRL_PUBLIC_KEY_SIZE) == 0;
        memcpy(peer->handshake.other->public_key,
               next_in_use ? entry->public_key : entry->next_public_key, FRL_PUBLIC_KEY_SIZE);
    }
}

/* Sets what a reload may change of a peer that keeps its keys. */
static void update_peer(frl_gateway *gateway, uint16_t index, frl_config_peer *entry)
{
    frl_peer *peer = &gateway->peers[index];
    const bool monitor = entry->monitor && !peer->revoked;
    memcpy(peer->name, entry->name, sizeof peer->name);
    peer->link.remote.suites = entry->suites;
    peer->link.remote.monitor = gateway->status.monitor || monitor;
    peer->link.converted &= peer->link.remote.monitor;
    peer->pinned = entry->pinned_count > 0;
    gateway->unpinned_peers += !peer->pinned;
    gateway->status.peer_monitor |= monitor;
    if (entry->lldp_neighbour) {
        gateway->lldp_peer = index;
    }
    for (frl_reader value; frl_records_find(&entry->records, FRL_RECORD_STATION, &value);) {
        frl_stations_pin(&gateway->stations, value.at, index);
    }
}

static void set_peers(frl_gateway *gateway, const frl_load *load, const frl_layout *at,
                      const frl_carried *carried)
{
    const size_t count = load->config->peer_count;
    uint16_t *indexes = gateway->peers_by_position = part(gateway, at->peers_by_position);
    for (size_t i = 0; i < count; i++) {
        indexes[i] = FRL_NO_PEER;
    }
    for (size_t i = 0; i < carried->peers; i++) {
        indexes[gateway->peers[i].position] = (uint16_t)i;
        frl_link_tidy_keys(&gateway->peers[i].link);
    }
    gateway->peer_count = carried->peers;
    gateway->unpinned_peers = 0;
    gateway->status.peer_monitor = false;
    gateway->lldp_peer = count == 1 ? 0 : FRL_NO_PEER;

    size_t keys = at->keys + carried->key_bytes;
    frl_other_key *other_keys = part(gateway, at->other_keys);
    frl_reader records = frl_records_of(load->config);
    frl_config_peer entry;
    for (size_t position = 0; frl_config_next_peer(&records, &entry); position++) {
        frl_omit_revoked_keys(&entry, position, load->revoked);
        if (indexes[position] == FRL_NO_PEER) {
            indexes[position] = (uint16_t)gateway->peer_count++;
            frl_peer *peer = &gateway->peers[indexes[position]];
            start_peer(gateway, peer, &entry);
            frl_link_move_keys(&peer->link, part(gateway, keys), false);
            keys += frl_link_key_size(&peer->link);
        }
        set_other_key(&gateway->peers[indexes[position]], &entry, &other_keys);
        update_peer(gateway, indexes[position], &entry);
    }
}

static void sort_by_address(frl_gateway *gateway, uint16_t *sorted)
{
    const frl_peer *peers = gateway->peers;
    for (size_t index = 0; index < gateway->peer_count; index++) {
        size_t place = index;
        for (; place > 0 && memcmp(peers[sorted[place - 1]].link.remote.address,
                                   peers[index].link.remote.address, FRL_ADDRESS_SIZE) > 0;
             place--) {
            sorted[place] = sorted[place - 1];
        }
        sorted[place] = (uint16_t)index;
    }
    gateway->peers_by_address = sorted;
}

/* Keys that a reload carried over keep their SCI, so only new peers get a channel number. */
static void number_channels(frl_gateway *gateway, size_t first_new)
{
    uint32_t taken[FRL_PEERS_MAX / 32 + 1] = {0}; /* a bit for each channel */
    for (size_t i = 0; i < first_new; i++) {
        const uint16_t channel = gateway->peers[i].link.remote.channel;
        taken[channel / 32] |= 1U << channel % 32;
    }
    uint16_t channel = 1;
    for (size_t i = first_new; i < gateway->peer_count; i++, channel++) {
        while (taken[channel / 32] >> channel % 32 & 1) {
            channel++;
        }
        gateway->peers[i].link.remote.channel = channel;
        gateway->peers[i].id = gateway->loads * FRL_PEERS_MAX + channel - 1;
    }
}

static void set_rules(frl_gateway *gateway, const frl_config *config, frl_rule *rules,
                      const frl_carried *carried)
{
    gateway->policy.rules = rules;
    gateway->policy.count = config->rule_count;
    gateway->has_peer_rules = gateway->policy.has_index = gateway->status.bypass = false;
    frl_reader records = frl_records_of(config);
    for (size_t i = 0; i < config->rule_count && frl_config_next_rule(config, &records, &rules[i]);
         i++) {
        frl_rule *rule = &rules[i];
        if (rule->action == carried->actions[i]) {
            rule->hits = carried->hits[i];
            rule->closes_at = rule->timed ? carried->closes_at[i] : 0;
            rule->closed = rule->timed && rule->closes_at == 0;
        }
        gateway->policy.has_index |= rule->has_index;
        gateway->status.bypass |= rule->action == FRL_ACTION_BYPASS;
        if (rule->peer != FRL_NO_PEER) {
            rule->peer = gateway->peers_by_position[rule->peer];
            gateway->has_peer_rules = true;
        }
    }
}

/* Wipes whatever was not carried over, old keys and the stale copies of moved ones included. */
static void clear_the_rest(frl_gateway *gateway, const frl_layout *at, const frl_carried *carried)
{
    const size_t end = at->end > gateway->memory_used ? at->end : gateway->memory_used;
    const size_t gaps[][2] = {
        {at->peers + carried->peers * sizeof(frl_peer), at->keys},
        {at->keys + carried->key_bytes, at->stations},
        {at->stations + carried->stations * sizeof(frl_station), end},
    };
    for (size_t i = 0; i < FRL_COUNT(gaps); i++) {
        memset(part(gateway, gaps[i][0]), 0, gaps[i][1] - gaps[i][0]);
    }
    gateway->memory_used = at->end;
}

static bool platform_valid(const frl_config *config, const frl_platform *platform)
{
    return platform->urgent_queue_size >= QUEUE_MIN && platform->bulk_queue_size >= QUEUE_MIN &&
           frl_plant_bulk_size(platform) >= QUEUE_MIN && platform->reassemblies > 0 &&
           config->pinned_count + frl_learned_capacity(platform) <= FRL_STATIONS_MAX;
}

static frl_error load_checked(frl_gateway **gateway, void *memory, size_t memory_size,
                              const frl_load *load, const frl_platform *platform)
{
    if (platform->previous && !frl_gateway_can_reload(platform->previous)) {
        return FRL_ERROR_BUSY;
    }
    const frl_config *config = load->config;
    const frl_layout at = frl_layout_of(config, platform);
    if (!memory || (uintptr_t)memory % 8 != 0 || memory_size < at.end ||
        !platform_valid(config, platform)) {
        return FRL_ERROR_MEMORY;
    }

    frl_gateway *made = memory;
    if (made != platform->previous) {
        move_in(made, &at, platform);
    }
    const size_t learned = frl_learned_capacity(platform);
    frl_carried carried = {0};
    frl_reload_carry_over(made, load, &at, learned, &carried);
    carried.stations = config->ring ? 0 : carried.stations;
    clear_the_rest(made, &at, &carried);

    set_local(made, load, platform);
    frl_stations_init(&made->stations, part(made, at.stations), carried.stations,
                      config->pinned_count + learned, config->peer_count,
                      config->station_age_seconds * FRL_SECOND);
    set_peers(made, load, &at, &carried);
    sort_by_address(made, part(made, at.peers_by_address));
    number_channels(made, carried.peers);
    set_rules(made, config, part(made, at.rules), &carried);
    made->tx_queues[FRL_TX_HANDSHAKE].queue =
        frl_queue_in(part(made, at.handshakes), at.end - at.handshakes);
    made->busy_tx_queues &= ~(1U << FRL_TX_HANDSHAKE);
    if (!platform->previous) {
        frl_plant_link_start(made);
    }
    *gateway = made;
    return FRL_OK;
}

frl_error frl_gateway_init(frl_gateway **gateway, void *memory, size_t memory_size,
                           const frl_config *config,
                           const uint8_t private_key[FRL_PRIVATE_KEY_SIZE],
                           const frl_platform *platform)
{
    const frl_load load = {config, private_key, platform->revoked};
    *gateway = NULL;
    const frl_error error = platform->checked ? FRL_OK : frl_gateway_check(config, private_key);
    return error ? error : load_checked(gateway, memory, memory_size, &load, platform);
}
