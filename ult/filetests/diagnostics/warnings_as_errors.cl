// GivenWerrorWhenAWarningIsDueThenTheBuildFails
// options: -Werror
#warning take care                    // error: #warning take care [-Werror]
