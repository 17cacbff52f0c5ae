// GivenBadDirectivesWhenBuildingThenEachIsReportedOnItsLine
#error stop here                      // error: #error stop here
#frobnicate                           // error: invalid preprocessing directive
#define TWICE(a, a) a                 // error: duplicate macro parameter name 'a'
#define QUOTE(a) #b                   // error: '#' is not followed by a macro parameter
#define JOIN(a, b) a ## b
#if 1 / 0                             // error: division by zero
#endif
#if 1 +                               // error: expected a value
#else
#else                                 // error: #else after #else
#endif
#endif                                // error: #endif without #if
JOIN(1)                               // error: too few arguments to macro 'JOIN'
constant int x = JOIN(-, 1);          // error: pasting formed '-1'
#ifdef OPEN                           // error: unterminated conditional directive
