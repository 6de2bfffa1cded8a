#include "command.h"

extern const command train_command;
extern const command predict_command;
extern const command info_command;
extern const command read_command;

const command *const commands[] = {
    &train_command, &predict_command, &info_command, &read_command, NULL,
};
