cyclic_path.
unrolled_path.
__ucit_next(I, I + 1) :- __ucit_position(I).
at(0, S) :- __ucit_start(S).
{ __ucit_step(I, E) } :- at(I, A), __ucit_edge(E, A, _, _), __ucit_position(I).
at(I + 1, B) :- __ucit_step(I, E), __ucit_edge(E, _, B, _).
step(I, A, B, L) :- __ucit_step(I, E), __ucit_edge(E, A, B, L).
__ucit_left(I) :- __ucit_step(I, _).
__ucit_last(S) :- at(I, S), not __ucit_left(I).
__ucit_earlier(I + 1, S) :- at(I, S), __ucit_position(I).
__ucit_earlier(I + 1, S) :- __ucit_earlier(I, S), __ucit_position(I).
reaches(A, B) :- __ucit_earlier(I, A), at(I, B).
