#include "command.h"

extern const command train_command;
extern const command predict_command;
extern const command peaks_command;
extern const command compare_command;
extern const command draws_command;
extern const command check_command;
extern const command completion_command;
extern const command manual_command;
extern const command info_command;
extern const command read_command;
extern const command validate_command;
extern const command tune_command;
extern const command select_command;
extern const command explore_command;
extern const command preprocess_command;

const command *const commands[] = {
    &train_command, &predict_command,    &check_command,   &validate_command,
    &tune_command,  &select_command,     &explore_command, &preprocess_command,
    &peaks_command, &compare_command,    &draws_command,   &info_command,
    &read_command,  &completion_command, &manual_command,  NULL,
};
