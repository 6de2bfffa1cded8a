#include "command.h"

const command *const commands[] = {
    NULL,
};
