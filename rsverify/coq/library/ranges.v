(* Interval arithmetic on rationals. A range is a lower bound on x and one on -x. *)
Inductive bound := Unbounded | Bound (strict : bool) (q : Q).
Definition over b x :=
  match b with Unbounded => True | Bound true q => num q < x | Bound false q => num q <= x end.
Definition range := (bound * bound)%type.
Definition within (A : range) x := over (fst A) x /\ over (snd A) (- x).
Definition line : range := (Unbounded, Unbounded).
Definition flip (A : range) : range := (snd A, fst A).

Lemma in_line x : within line x.
Proof. easy. Qed.

Lemma in_flip A x : within A x -> within (flip A) (- x).
Proof. intros []. split; simpl; now rewrite ?Ropp_involutive. Qed.

Definition tighter a b :=
  match a, b with
  | _, Unbounded => true | Unbounded, _ => false
  | Bound s p, Bound t q => less q p || negb (less p q) && (s || negb t)
  end.

Lemma tighter_ok a b x : if tighter a b then over a x -> over b x else over b x -> over a x.
Proof. destruct a as [|[] p], b as [|[] q]; simpl; compare_all; lra. Qed.

Definition is_empty (A : range) :=
  match A with (Bound s p, Bound t q) => less (- q) p || negb (less p (- q)) && (s || t) | _ => false end.

Lemma not_in_empty A x : is_empty A = true -> within A x -> False.
Proof.
  destruct A as [[|[] p] [|[] q]]; unfold within; simpl; compare_all; rewrite ?num_opp in *; try easy; lra.
Qed.

Definition inside (A B : range) := is_empty A || tighter (fst A) (fst B) && tighter (snd A) (snd B).

Lemma widen A B x : inside A B = true -> within A x -> within B x.
Proof.
  intros [E|[L H]%andb_prop]%orb_prop W; [now destruct (not_in_empty A x)|].
  pose proof (tighter_ok (fst A) (fst B) x) as P. pose proof (tighter_ok (snd A) (snd B) (- x)) as Q.
  rewrite L in P. rewrite H in Q. destruct W. split; auto.
Qed.

Definition meet (A B : range) : range :=
  (if tighter (fst A) (fst B) then fst A else fst B, if tighter (snd A) (snd B) then snd A else snd B).

Lemma in_meet A B x : within A x -> within B x -> within (meet A B) x.
Proof. intros [] []. split; simpl; now destruct tighter. Qed.

Definition hull (A B : range) : range :=
  if is_empty A then B else if is_empty B then A else
  (if tighter (fst A) (fst B) then fst B else fst A, if tighter (snd A) (snd B) then snd B else snd A).

Lemma in_hull A B x : within A x \/ within B x -> within (hull A B) x.
Proof.
  unfold hull. pose proof (not_in_empty A x). pose proof (not_in_empty B x).
  destruct (is_empty A); [tauto|]. destruct (is_empty B); [tauto|].
  pose proof (tighter_ok (fst A) (fst B) x). pose proof (tighter_ok (snd A) (snd B) (- x)).
  unfold within. simpl. do 2 destruct tighter; tauto.
Qed.

Definition of_kind k : range := (if no_minus k then Bound (no_zero k) 0 else Unbounded, Unbounded).

Lemma in_kind k x : holds k x -> within (of_kind k) x.
Proof. now destruct k. Qed.

Lemma kind_in k x : no_minus k = true -> within (of_kind k) x -> holds k x.
Proof. intros E []. now destruct k. Qed.

(* The range of f, from its ranges where x has the kind k and where x is negative. *)
Definition by_sign k (A : range) (above below : range -> range) :=
  let part f B := if is_empty B then B else f B in
  hull (part above (meet A (of_kind k))) (part below (meet (flip A) (of_kind Positive))).

Lemma in_by_sign k A above below x y : within A x -> (0 <= x -> holds k x) ->
  (forall B, 0 <= x -> within B x -> within (above B) y) ->
  (forall B, 0 < - x -> within B (- x) -> within (below B) y) -> within (by_sign k A above below) y.
Proof.
  intros W K P N. apply in_hull. destruct (Rle_dec 0 x) as [H|H]; [left|right].
  - pose proof (in_meet _ _ _ W (in_kind _ _ (K H))) as M.
    destruct is_empty eqn:E; [destruct (not_in_empty _ _ E M)|auto].
  - assert (L : 0 < - x) by lra. pose proof (in_meet _ _ _ (in_flip _ _ W) (in_kind Positive _ L)) as M.
    destruct is_empty eqn:E; [destruct (not_in_empty _ _ E M)|auto].
Qed.

Definition add_bounds a b :=
  match a, b with Bound s p, Bound t q => Bound (s || t) (qadd p q) | _, _ => Unbounded end.
Definition range_add (A B : range) : range := (add_bounds (fst A) (fst B), add_bounds (snd A) (snd B)).

Lemma in_add A B x y : within A x -> within B y -> within (range_add A B) (x + y).
Proof.
  assert (H : forall a b x y, over a x -> over b y -> over (add_bounds a b) (x + y)).
  { intros [|[] p] [|[] q]; simpl; intros; rewrite ?num_add; lra. }
  intros [] []. split; simpl; rewrite ?Ropp_plus_distr; auto.
Qed.

Definition low_product a b :=
  match a, b with
  | Bound s p, Bound t q =>
      if less p 0 || less q 0 then Unbounded else Bound (s && (t || less 0 q) || t && less 0 p) (qmul p q)
  | _, _ => Unbounded
  end.
Definition is_nil b := match b with Bound _ q => negb (less q 0) | _ => false end.
Definition high_product a b :=
  if is_nil a || is_nil b then Bound false 0 else
  match a, b with Bound s p, Bound t q => Bound (s || t) (- qmul p q) | _, _ => Unbounded end.
Definition mul_nonnegative (A B : range) : range :=
  (low_product (fst A) (fst B), high_product (snd A) (snd B)).

Lemma in_mul_nonnegative A B x y : 0 <= x -> 0 <= y -> within A x -> within B y ->
  within (mul_nonnegative A B) (x * y).
Proof.
  intros X Y [LA HA] [LB HB]. split; simpl; [clear HA HB; revert LA LB|clear LA LB; revert HA HB].
  - destruct (fst A) as [|[] p], (fst B) as [|[] q]; simpl; auto; compare_all; simpl; rewrite ?num_mul; auto;
    nra.
  - unfold high_product. destruct (snd A) as [|[] p], (snd B) as [|[] q]; simpl; auto; compare_all; simpl;
      rewrite ?num_opp, ?num_mul; change (num 0) with 0; auto; nra.
Qed.

Definition range_mul (A B : range) :=
  let times P := by_sign Nonnegative B (mul_nonnegative P) (fun N => flip (mul_nonnegative P N)) in
  by_sign Nonnegative A times (fun N => flip (times N)).

Lemma in_mul A B x y : within A x -> within B y -> within (range_mul A B) (x * y).
Proof.
  intros WA WB.
  assert (H : forall P x, 0 <= x -> within P x ->
    within (by_sign Nonnegative B (mul_nonnegative P) (fun N => flip (mul_nonnegative P N))) (x * y)).
  { intros P u ? ?. apply (in_by_sign _ _ _ _ y); auto using in_mul_nonnegative. intros.
    replace (u * y) with (- (u * - y)) by ring. apply in_flip, in_mul_nonnegative; auto; lra. }
  apply (in_by_sign _ _ _ _ x); auto. intros. replace (x * y) with (- (- x * y)) by ring.
  apply in_flip, H; auto; lra.
Qed.

Definition point q : range := (Bound false q, Bound false (- q)).

Lemma in_point q : within (point q) (num q).
Proof. split; simpl; rewrite ?num_opp; lra. Qed.

Definition range_abs A := by_sign Nonnegative A (fun B => B) (fun B => B).

Lemma in_abs A x : within A x -> within (range_abs A) (Rabs x).
Proof.
  intros. apply (in_by_sign _ _ _ _ x); auto; intros; [rewrite Rabs_pos_eq|rewrite Rabs_left by lra]; auto.
Qed.

Definition range_power p A :=
  let raise B := Nat.iter (Pos.to_nat p) (mul_nonnegative B) (point 1) in
  by_sign Nonnegative A raise (fun B => if Z.even (Zpos p) then raise B else flip (raise B)).

Lemma in_power p A x : within A x -> within (range_power p A) (power x (IZR (Zpos p))).
Proof.
  assert (H : forall B u, 0 <= u -> within B u ->
    within (Nat.iter (Pos.to_nat p) (mul_nonnegative B) (point 1)) (power u (IZR (Zpos p)))).
  { intros. rewrite power_whole. simpl. induction (Pos.to_nat p); [apply (in_point 1)|].
    apply in_mul_nonnegative; auto using pow_le. }
  intros. apply (in_by_sign _ _ _ _ x); auto. intros. rewrite <- (Ropp_involutive x), power_of_opposite.
  destruct Z.even; [|apply in_flip]; apply H; auto; lra.
Qed.

Definition invert_positive (A : range) : range :=
  (match snd A with Bound s q => if less q 0 then Bound s (- / q) else Unbounded | _ => Bound true 0 end,
   match fst A with Bound s q => if less 0 q then Bound s (- / q) else Unbounded | _ => Unbounded end).
Definition range_inverse A := by_sign Positive A invert_positive (fun B => flip (invert_positive B)).

Lemma in_inverse A x : x <> 0 -> within A x -> within (range_inverse A) (/ x).
Proof.
  assert (I : forall q, num q <> 0 -> num q * num (/ q) = 1).
  { intros q. rewrite !num_Q2R. intros N. rewrite Q2R_inv; [now field|]. intros E%Qeq_eqR. rewrite E in N.
    apply N. compute. lra. }
  assert (H : forall B u, 0 < u -> within B u -> within (invert_positive B) (/ u)).
  { intros B u U [L H]. pose proof (Rinv_0_lt_compat u U). assert (u * / u = 1) by (field; lra).
    split; simpl; [clear L; destruct (snd B) as [|s q]|clear H; destruct (fst B) as [|s q]]; auto;
      compare_all; try easy;
      (assert (E : num q * num (/ q) = 1) by (apply I; lra)); clear I.
    - assert (num (/ q) < 0) by nra. assert (0 < - num (/ q) * / u) by nra.
      destruct s; simpl in *; rewrite num_opp; nra.
    - assert (0 < num (/ q)) by nra. assert (0 < num (/ q) * / u) by nra.
      destruct s; simpl in *; rewrite num_opp; nra. }
  intros. apply (in_by_sign _ _ _ _ x); auto; simpl; intros; [lra|apply H; auto; lra|].
  rewrite <- (Ropp_involutive (/ x)), <- Rinv_opp. auto using in_flip.
Qed.

Lemma in_negative_power A x n : within A (/ power x n) -> forall m, m = - n -> within A (power x m).
Proof. intros ? m ->. now rewrite power_negative. Qed.

Lemma in_reciprocal A x : within A (/ x) -> within A (power x (-1)).
Proof. now rewrite power_inverse. Qed.

Lemma in_positive_power A x y : 0 < x -> within A (exp (y * ln x)) -> within A (power x y).
Proof. intros. now rewrite power_positive. Qed.

Lemma in_first_power A x y : within (point 1) y -> within A x -> within A (power x y).
Proof.
  intros [L H]. simpl in *. unfold num in *. simpl in *. replace y with 1 by lra. now rewrite power_1.
Qed.

Definition round_up b :=
  match b with
  | Bound s q => let n := inject_Z (Qfloor q) in
      Bound false (if less n q || s && negb (less q n) then qadd n 1 else q)
  | _ => b
  end.
Definition range_whole (A : range) : range := (round_up (fst A), round_up (snd A)).

Lemma in_whole A x : whole x -> within A x -> within (range_whole A) x.
Proof.
  assert (H : forall b u, whole u -> over b u -> over (round_up b) u).
  { intros [|s q] u W; auto. pose proof (whole_gap (num (inject_Z (Qfloor q))) u (whole_number _) W).
    destruct s; simpl; compare_all; rewrite ?num_add; change (num 1) with 1; lra. }
  intros W []. split; apply H; auto using whole_neg.
Qed.

Definition range_floor A := range_whole (range_add A (Bound true (-1), Bound false 0)).

Lemma in_floor A x : within A x -> within (range_floor A) (floor x).
Proof.
  intros. apply in_whole; [apply whole_floor|]. replace (floor x) with (x + (floor x - x)) by ring.
  apply in_add; auto. pose proof (floor_bounds x). split; simpl; unfold num; simpl; lra.
Qed.

Definition range_sign : range := (Bound false (-1), Bound false (-1)).

Lemma in_sign x : within range_sign (sign x).
Proof. unfold sign. repeat destruct Rlt_dec; split; simpl; unfold num; simpl; lra. Qed.

Lemma nonzero_in A x : inside A (of_kind Positive) || inside (flip A) (of_kind Positive) = true ->
  within A x -> x <> 0.
Proof.
  intros [E|E]%orb_prop W; [|apply in_flip in W]; apply (widen _ _ _ E), kind_in in W; simpl in *; auto; lra.
Qed.

Definition solutions k A B := range_mul (range_inverse A) (range_add (of_kind k) (flip B)).

Lemma in_solutions k A B a b x : a <> 0 -> within A a -> within B b -> holds k (a * x + b) ->
  within (solutions k A B) x.
Proof.
  intros. replace x with (/ a * (a * x + b + - b)) by now field.
  apply in_mul; auto using in_inverse, in_add, in_kind, in_flip.
Qed.

Fixpoint enclose (As : list range) e :=
  match e with
  | Num q => point q | Atom i => nth i As line | Factor _ _ => line | Neg a => flip (enclose As a)
  | Add a b => range_add (enclose As a) (enclose As b) | Mul a b => range_mul (enclose As a) (enclose As b)
  end.
Fixpoint all_within As xs :=
  match As with [] => True | A :: As => within A (hd 0 xs) /\ all_within As (tl xs) end.

Lemma in_enclose As e xs : all_within As xs -> within (enclose As e) (eval xs e).
Proof.
  intros H. induction e; simpl; auto using in_point, in_line, in_flip, in_add, in_mul.
  revert xs i H. induction As as [|A As IH]; intros xs [|i]; try easy; intros [H T]; [now destruct xs|].
  specialize (IH _ i T). destruct xs; auto. now destruct i.
Qed.

(* A rising function maps a range to that between its values at the ends. *)
Definition end_fits (D : range) a (value : Q) b :=
  match a, b with
  | _, Unbounded => true | Unbounded, _ => false
  | Bound s _, Bound t _ => (s || negb t) && inside (point value) D
  end.
Definition end_of b := match b with Bound _ q => q | _ => 0%Q end.
Definition ends_fit k (A B : range) :=
  (no_minus k || negb (no_zero k)) && end_fits (of_kind k) (fst A) (end_of (fst A)) (fst B) && end_fits line
    (snd A) 0 (snd B).

Lemma in_rising (f : R -> R) k (A B : range) : (forall x y, holds k x -> x < y -> f x < f y) ->
  ends_fit k A B = true ->
  match fst B with Bound _ q => num q <= f (num (end_of (fst A))) | _ => True end ->
  match snd B with Bound _ q => f (num (- end_of (snd A))) <= num (- q) | _ => True end ->
  forall x, holds k x -> within A x -> within B (f x).
Proof.
  intros F [[N L]%andb_prop H]%andb_prop FL FH x K [WL WH]. split; [clear H FH WH|clear L FL WL].
  - destruct (fst B) as [|t q], (fst A) as [|s p]; try easy. apply andb_prop in L as [S D].
    apply (widen _ _ (num p)) in D; [|apply in_point].
    assert (P : holds k (num p)) by (destruct D, k; easy). specialize (F _ x P). simpl in FL.
    destruct (Req_dec (num p) x) as [<-|]; destruct s, t; simpl in *; try easy; lra.
  - destruct (snd B) as [|t q], (snd A) as [|s p]; try easy. apply andb_prop in H as [S _].
    specialize (F _ (- num p) K). simpl in FH. rewrite !num_opp in FH.
    destruct (Req_dec x (- num p)) as [->|]; destruct s, t; simpl in *; try easy; lra.
Qed.

Lemma exp_rises x y : holds Any x -> x < y -> exp x < exp y.
Proof. intros _. apply exp_increasing. Qed.

Lemma ln_rises x y : holds Positive x -> x < y -> ln x < ln y.
Proof. apply ln_increasing. Qed.

Lemma power_rises n : less 0 n = true -> forall x y, holds Nonnegative x -> x < y ->
  power x (num n) < power y (num n).
Proof.
  compare_all; [|easy]. intros _ x y [| <-] ?; [|rewrite power_of_0 by lra; now apply power_above_0].
  rewrite !power_positive by lra. apply exp_increasing, Rmult_lt_compat_l, ln_increasing; auto.
Qed.

Lemma exact_root a n b : negb (less a 0) && negb (less b 0) && Qeq_bool (a ^ Qnum n) (b ^ Zpos (Qden n)) =
  true ->
  power (num a) (num n) = num b.
Proof.
  compare_all; try easy. intros E%same_num. rewrite !num_Q2R in E.
  assert (P : forall q z, Q2R (q ^ z) = power (Q2R q) (IZR z)).
  { intros q z. rewrite power_whole. destruct (Qeq_dec q 0) as [Z|]; [|apply RMicromega.Q2RpowerRZ; auto].
    destruct z; [apply RMicromega.Q2RpowerRZ; right; lia..|].
    rewrite <- power_whole, (Qeq_eqR _ _ Z), RMicromega.Q2R_0, power_of_0 by (now apply not_0_IZR).
    rewrite <- RMicromega.Q2R_0. apply Qeq_eqR. rewrite Z. now apply Qpower.Qpower_0. }
  rewrite !P, <- !num_Q2R in E. rewrite (num_Q2R n). unfold Q2R.
  rewrite <- power_of_power, E, power_of_power, Rinv_r, power_1; auto; now apply not_0_IZR.
Qed.
