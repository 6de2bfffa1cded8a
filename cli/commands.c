#include "command.h"

extern const command read_command;

const command *const commands[] = {
    &read_command,
    NULL,
};
