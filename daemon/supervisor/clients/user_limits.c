#include "daemon/supervisor/clients/user_limits.h"

#include "daemon/base/memory_table.h"
#include "daemon/supervisor/config/quantity.h"
#include "daemon/supervisor/config/state.h"

gemmd_status limits_open(struct reason *why)
{
    accounts_set_capacities(supervisor.config.worker_memory_bytes);
    return memory_table_create(&supervisor.memory_table_fd, why);
}

static bool is_auto_for(uint64_t limit, const struct credentials *who)
{
    return limit == QUANTITY_AUTO && !is_admin(&supervisor.config, who);
}

static uint64_t fixed_part_of(uint64_t limit)
{
    return limit == QUANTITY_AUTO ? 0 : limit;
}

bool limits_device_memory_is_auto(const struct credentials *who)
{
    return is_auto_for(supervisor.config.device_memory_per_user, who);
}

void limits_fill_in(Control__NewClient *new_client)
{
    const struct config *config = &supervisor.config;

    new_client->device_memory_per_user = fixed_part_of(config->device_memory_per_user);
    new_client->pinned_memory_per_user = fixed_part_of(config->pinned_memory_per_user);
    new_client->device_memory_is_auto = limits_device_memory_is_auto(CREDENTIALS_OF(new_client));
    new_client->pinned_memory_is_auto =
        is_auto_for(config->pinned_memory_per_user, CREDENTIALS_OF(new_client));
    new_client->descriptors_per_user = config->descriptors_per_user;
    new_client->plans_per_user = config->plans_per_user;
}

static gemmd_status check(struct account *account, union charge charge, struct reason *why)
{
    if (!account)
        return REFUSE(why, GEMMD_NO_MEMORY, "the daemon has no memory for another user");
    TRY(account_charge(account, &charge, why));
    account_refund(account, &charge);
    return GEMMD_OK;
}

static void add(struct account *account, union charge charge)
{
    if (account)
        account_force(account, &charge);
}

static void subtract(struct account *account, union charge charge)
{
    if (account)
        account_refund(account, &charge);
}

gemmd_status limits_check(uint32_t uid, union charge charge, struct reason *why)
{
    return check(account_of(uid), charge, why);
}

void limits_add(uint32_t uid, union charge charge)
{
    add(account_of(uid), charge);
}

void limits_remove(uint32_t uid, union charge charge)
{
    subtract(account_of(uid), charge);
}

gemmd_status limits_check_copies(uint32_t uid, uint64_t count, struct reason *why)
{
    return check(account_of_published(uid), (union charge){.open_files = count}, why);
}

void limits_add_copy(uint32_t uid, unsigned device, uint64_t bytes)
{
    add(account_of_published(uid), (union charge){.open_files = 1});
    memory_table_add(device, uid, bytes);
}

void limits_remove_copy(uint32_t uid, unsigned device, uint64_t bytes)
{
    subtract(account_of_published(uid), (union charge){.open_files = 1});
    memory_table_subtract(device, uid, bytes);
}
